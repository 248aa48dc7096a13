#include <numbers>

#include "algorithms/special/functions.hpp"
#include "lang/math/fits.hpp"

namespace treadle::special {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
/// From here on, eight terms of Stirling's series and of its derivative reach the precision of f64.
constexpr double stirling_start = 10;

double epsilon_of(Real x) { return x.type() == DType::F64 ? 0x1p-53 : 0x1p-24; }

/// lgamma(x) less (x - 1/2) ln x - x + ln(2 pi) / 2, for x from stirling_start on.
Value<> stirling_tail(Real x) {
  return polynomial(1 / (x * x), {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156,
                                  -3617.0 / 122400}) /
         x;
}

Value<bool> is_pole(Real x) { return x <= 0 && x == floor(x); }
Value<> sign_of_gamma(Real x) { return select(x < 0 && sinpi(x) < 0, cast(-1, x.type()), 1); }

/// Where the larger is at least stirling_start. The terms that would cancel are taken together.
Value<> log_beta_of_large(Real small, Real large) {
  const Value<> sum = small + large;
  const Value<> shared = stirling_tail(large) - stirling_tail(sum) - (large - 0.5) * log1p(small / large);
  const Value<> own = (small - 0.5) * log(small / sum) + 0.5 * log(two_pi / sum) + stirling_tail(small);
  return shared + select(small < stirling_start, lgamma(small) + small * (1 - log(sum)), own);
}

/// At a pole of gamma(a) that a pole of gamma(a + b) cancels, B(a, b) is (-1)^b B(1 - a - b, b).
Value<bool> poles_cancel(Real small, Real large) { return is_pole(small) && large > 0 && is_pole(small + large); }

/// Temme's uniform expansion of Q, or with `direction` -1 of P. It takes no longer as `a` grows.
Value<> incomplete_gamma_of_large(Real a, Real x, double direction) {
  const Value<> half_square = deviance(a, x);
  const Value<> z = copysign(sqrt(half_square), x - a);
  // Further out, the correction vanishes.
  const Value<> eta = minimum(maximum(z * sqrt(2 / a), -1), 1);
  const Value<> c0 = polynomial(eta, {-1.0 / 3, 1.0 / 12, -2.0 / 135, 1.0 / 864, 1.0 / 2835, -139.0 / 777600,
                                      1.0 / 25515, -571.0 / 261273600, -281.0 / 151559100, 163879.0 / 197522841600});
  const Value<> c1 = polynomial(eta, {-1.0 / 540, -1.0 / 288, 1.0 / 378, -77.0 / 77760, 1.0 / 4860});
  const Value<> c2 = polynomial(eta, {25.0 / 6048, -139.0 / 51840});
  return 0.5 * erfc(direction * z) + direction * exp(-half_square) / sqrt(two_pi * a) * (c0 + (c1 + c2 / a) / a);
}

/// Enough for the series and the continued fraction, which take about 9 sqrt(a) where x is near a.
constexpr int most_terms = 1600;

Value<> lower_gamma_by_series(Real a, Real x) {
  Var<> term(cast(1, x.type()));
  Var<> sum(term.get());
  for_({1, most_terms, 1, Unroll::Never}, [&](Real n) {
    term *= x / (a + cast(n, x.type()));
    sum += term;
    if_(term < sum * (epsilon_of(x) / 8), [] { break_(); });
  });
  return sum * exp(log_poisson(a, x));
}

/// Legendre's continued fraction, by Lentz's method.
Value<> upper_gamma_by_fraction(Real a, Real x) {
  Var<> value(x - a + 1);
  Var<> numerators(value.get());
  Var<> denominators(cast(0, x.type()));
  for_({1, most_terms, 1, Unroll::Never}, [&](Real turn) {
    const Value<> n = cast(turn, x.type());
    const Value<> partial = x - a + (2 * n + 1);
    denominators = 1 / (partial + n * (a - n) * denominators);
    numerators = partial + n * (a - n) / numerators;
    value *= numerators * denominators;
    if_(abs(numerators * denominators - 1) <= 2 * epsilon_of(x), [] { break_(); });
  });
  return a * exp(log_poisson(a, x)) / value;
}

/// Q where `a` is so small, and x below about 1, that 1 - P would keep few digits.
Value<> upper_gamma_of_small(Real a, Real x) {
  // ln gamma(1 + a), whose coefficients are zeta(n) / n.
  const Value<> log_factorial =
      -a * polynomial(-a, {std::numbers::egamma, 0.8224670334241132, 0.40068563438653143, 0.27058080842778454,
                           0.20738555102867398, 0.1695571769974082, 0.1440498967688461, 0.12550966952474304});
  Var<> term(cast(1, x.type()));
  Var<> sum(cast(0, x.type()));
  for_({1, 20, 1, Unroll::Never}, [&](Real n) {
    term *= -x / cast(n, x.type());
    sum += term / (a + cast(n, x.type()));
  });
  const Value<> exponent = a * log(x) - log_factorial;
  return -expm1(exponent) - a * exp(exponent) * sum;
}

}  // namespace

// Near the mean it is summed as a series with no cancellation (Loader, 2000).
Value<> deviance(Real k, Real mean) {
  const Value<> v = (k - mean) / (k + mean);
  std::vector<double> odd;
  for (int n = 3; n < 32; n += 2) odd.push_back(2.0 / n);
  const Value<> near = (k - mean) * v + k * v * (v * v) * polynomial(v * v, odd);
  return select(abs(v) < 0.3, near, k * log(k / mean) + (mean - k));
}

Value<> log_poisson(Real k, Real mean) {
  return select(k < stirling_start, k * log(mean) - mean - lgamma(k + 1),
                -deviance(k, mean) - 0.5 * log(two_pi * k) - stirling_tail(k));
}

Value<> digamma_of(Real x) {
  const Value<> positive = select(x < 0, 1 - x, x);
  Value<> steps = cast(0, x.type());
  for (int k = static_cast<int>(stirling_start); k-- > 0;) steps = steps + 1 / (positive + k);
  const Value<> far = positive + stirling_start;
  const Value<> z = 1 / (far * far);
  const Value<> tail =
      polynomial(z, {1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132, -691.0 / 32760, 1.0 / 12});
  const Value<> direct = log(far) - 0.5 / far - z * tail - steps;
  const Value<> value = select(x < 0, direct - std::numbers::pi * cospi(x) / sinpi(x), direct);
  return select(is_pole(x), select(x == 0, -1 / x, undefined), value);
}

Value<> log_beta_of(Real a, Real b) {
  const Value<> least = minimum(a, b);
  const Value<> other = maximum(a, b);
  const Value<> first = select(poles_cancel(least, other), 1 - least - other, least);
  const Value<> small = minimum(first, other);
  const Value<> large = maximum(first, other);
  const Value<bool> is_large = large >= stirling_start && small + large >= stirling_start;
  const Value<> value = select(is_large, log_beta_of_large(small, large),
                               lgamma(small) + lgamma(large) - lgamma(a + b + (first - least)));
  return select(is_pole(small) || is_pole(large), infinite, value);
}

Value<> beta_of(Real a, Real b) {
  const Value<> small = minimum(a, b);
  const Value<> large = maximum(a, b);
  const Value<> usual_sign = sign_of_gamma(a) * sign_of_gamma(b) * sign_of_gamma(a + b);
  const Value<> sign =
      select(poles_cancel(small, large), cospi(large), select(is_pole(a) || is_pole(b), 1, usual_sign));
  // The quotient has fewer rounding errors than the exponential, and within these bounds it cannot overflow.
  return select(small > 1e-30 && large < 15, gamma(large) / gamma(a + b) * gamma(small), sign * exp(log_beta_of(a, b)));
}

Value<> incomplete_gamma(Real a, Real x, bool upper) {
  // From here on, the terms that Temme's expansion omits are below the rounding error.
  const double large = x.type() == DType::F64 ? 2e4 : 300;
  const auto oriented = [&](Real value, bool is_upper) { return is_upper == upper ? value : 1 - value; };
  const Value<bool> is_all = a == 0 || isinf(x);
  const Value<bool> is_none = x == 0 || isinf(a);
  const Value<bool> is_valid = a >= 0 && x >= 0 && !(is_all && is_none);
  Var<> result(select(is_valid, oriented(cast(is_all, x.type()), false), undefined));
  if_(is_valid && !is_all && !is_none, [&] {
    if_(a >= large, [&] { result = incomplete_gamma_of_large(a, x, upper ? 1 : -1); });
    if_(a < large && x >= a + 1, [&] { result = oriented(upper_gamma_by_fraction(a, x), true); });
    if_(a < large && x < a + 1, [&] { result = oriented(lower_gamma_by_series(a, x), false); });
    if (upper) if_(a < 0.01 && x < a + 1, [&] { result = upper_gamma_of_small(a, x); });
  });
  return result;
}

namespace {

// Newton's method on ln erfc(x), which is nearly a parabola and never underflows.
Value<> erfcinv_of_tiny(Real y) {
  const Value<> depth = -log(y);
  std::vector<double> asymptotic = {std::numbers::inv_sqrtpi};
  for (int n = 1; n <= 16; ++n) asymptotic.push_back(asymptotic.back() * (0.5 - n));
  Var<> root(sqrt(depth - 0.5 * log(std::numbers::pi * depth)));
  for_({0, y.type() == DType::F64 ? 4 : 3, 1, Unroll::Never}, [&](Real /*turn*/) {
    const Value<> x = root;
    const Value<> scaled_erfc = select(x < 8, erfc(x) * exp(x * x), polynomial(1 / (x * x), asymptotic) / x);
    root += (log(scaled_erfc) + (depth - x * x)) * scaled_erfc / (2 * std::numbers::inv_sqrtpi);
  });
  return select(y == 0, infinite, root.get());
}

}  // namespace

// erfinv(1 - y) would round the tail away, but its polynomials take 1 - x^2, which is y (2 - y).
Value<> erfcinv_of(Real y) {
  const Value<> tail = minimum(y, 2 - y);
  const Value<> depth = abs(log(y * (2 - y)));
  Var<> root((1 - y) * lang::fits::erfinv(depth));
  if_(depth >= 4, [&] {
    root = (1 - y) * lang::fits::erfinv_tail(lang::refined_root(depth));
    if_(tail < epsilon_of(y), [&] { root = copysign(erfcinv_of_tiny(tail), 1 - y); });
  });
  return root;
}

}  // namespace treadle::special
