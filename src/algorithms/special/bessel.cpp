#include <cmath>
#include <numbers>

#include "algorithms/special/functions.hpp"
#include "lang/math/fits.hpp"

namespace treadle::special {
namespace {

/// The functions of the first and the second kind.
struct BothKinds {
  Value<> j;
  Value<> y;
};

/// The fits of J reach this far, and those of Hankel's factors start here.
constexpr double hankel_start = 5;

/// Neumann's series, from Miller's backward recurrence. That is on J(n) / (x / 2)^n, so that nothing overflows at a
/// small x.
Value<> bessel_y_by_recurrence(int order, Real x) {
  const Value<> q = x * x / 4;
  const Value<> zero = cast(0, x.type());
  Value<> odd = zero;
  Value<> even = zero + 1;
  Value<> norm = zero;
  Value<> neumann = zero;
  for (int k = x.type() == DType::F64 ? 15 : 9; k > 0; --k) {
    const double sign = k % 2 == 0 ? 1 : -1;
    norm = (norm + even) * q;
    neumann = (neumann + (order == 0 ? even * (2 * sign / k) : odd * (sign * (2 * k + 1) / (k * (k + 1.0))))) * q;
    odd = (2 * k) * even - q * odd;
    even = (2 * k - 1) * odd - q * even;
  }
  const Value<> scale = 1 / (even + 2 * norm);
  const Value<> j0 = even * scale;
  const Value<> logarithm = log(x) + (std::numbers::egamma - std::numbers::ln2);
  if (order == 0) return 2 * std::numbers::inv_pi * (logarithm * j0 - neumann * scale);
  const Value<> j1 = x / 2 * (odd * scale);
  return 2 * std::numbers::inv_pi * ((logarithm - 1) * j1 - j0 / x - x / 2 * (neumann * scale));
}

BothKinds by_hankel(int order, Real x) {
  const Value<> root = rsqrt(x);
  const Value<> inverse = root * root;
  const Value<> p = (order == 0 ? lang::fits::hankel_p0 : lang::fits::hankel_p1)(inverse * inverse);
  const Value<> q = (order == 0 ? lang::fits::hankel_q0 : lang::fits::hankel_q1)(inverse * inverse) * inverse;
  // These are sqrt(2) times the cosine and the sine of x - pi / 4, without rounding that difference.
  const Value<> sum = cos(x) + sin(x);
  const Value<> difference = sin(x) - cos(x);
  const Value<> cosine = order == 0 ? sum : difference;
  const Value<> sine = order == 0 ? difference : -sum;
  const Value<> size = std::numbers::inv_sqrtpi * root;
  return {size * (p * cosine - q * sine), size * (p * sine + q * cosine)};
}

/// I(x) by its power series, and exp(-x) I(x) by the asymptotic one.
struct BothSeries {
  Value<bool> is_near;
  Value<> near;
  Value<> damped_far;
};

// Each series is in a variable of at most 1, so that its coefficients stay within the range of f32.
BothSeries bessel_i_series(int order, Real x) {
  const bool is_double = x.type() == DType::F64;
  const double border = is_double ? 20 : 10;
  std::vector<double> power = {1};
  std::vector<double> asymptotic = {1 / std::sqrt(2 * std::numbers::pi)};
  for (int k = 1; k <= (is_double ? 34 : 16); ++k)
    power.push_back(power.back() * (border * border / 4) / (k * (k + order)));
  for (int k = 1; k <= (is_double ? 24 : 12); ++k)
    asymptotic.push_back(asymptotic.back() * ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * border * k));
  const Value<> near = polynomial(x * x * (1 / (border * border)), power);
  const Value<> root = rsqrt(x);
  return {x < border, order == 0 ? near : near * x * 0.5, polynomial(border * root * root, asymptotic) * root};
}

/// The power series, for x up to 1.
Value<> bessel_k_near_zero(int order, Real x) {
  std::vector<double> plain = {1};
  std::vector<double> harmonic = {order / 2.0};
  for (int k = 1; k <= 10; ++k) {
    const double mean_harmonic = harmonic.back() / plain.back() + (1.0 / k + 1.0 / (k + order)) / 2;
    plain.push_back(plain.back() / (k * (k + order)));
    harmonic.push_back(plain.back() * mean_harmonic);
  }
  const Value<> logarithm = log(x) + (std::numbers::egamma - std::numbers::ln2);
  const Value<> sum = polynomial(x * x / 4, harmonic) - logarithm * polynomial(x * x / 4, plain);
  return order == 0 ? sum : 1 / x - x / 2 * sum;
}

/// exp(x) K(x) is the integral of exp(-u^2) (1 + order u^2 / x) / sqrt(u^2 + 2 x) over all u. From x = 1 on, the
/// trapezoid rule converges to the type's precision at these steps.
Value<> damped_bessel_k(int order, Real x) {
  const double step = x.type() == DType::F64 ? 0.21875 : 0.375;
  Value<> sum = cast(0, x.type());
  for (int k = x.type() == DType::F64 ? 29 : 12; k >= 0; --k) {
    const double square = k * step * k * step;
    const Value<> term = (k == 0 ? 1 : 2) * step * std::exp(-square) / sqrt(square + 2 * x);
    sum = sum + (order == 0 ? term : term * (1 + square / x));
  }
  return sum;
}

}  // namespace

Value<> bessel_j(int order, Real x) {
  return select(x < hankel_start, order == 0 ? lang::fits::j0(x * x) : x * lang::fits::j1(x * x),
                by_hankel(order, x).j);
}

Value<> bessel_y(int order, Real x) {
  return select(x == 0, -infinite, select(x < hankel_start, bessel_y_by_recurrence(order, x), by_hankel(order, x).y));
}

// There are two factors, since exp(x) overflows before the product does.
Value<> bessel_i(int order, Real x) {
  const BothSeries series = bessel_i_series(order, x);
  const Value<> half = exp(x * 0.5);
  return select(series.is_near, series.near, series.damped_far * half * half);
}

Value<> damped_bessel_i(int order, Real x) {
  const BothSeries series = bessel_i_series(order, x);
  return select(series.is_near, series.near * exp(-x), series.damped_far);
}

Value<> bessel_k(int order, Real x) {
  return select(x == 0, infinite, select(x <= 1, bessel_k_near_zero(order, x), damped_bessel_k(order, x) * exp(-x)));
}

}  // namespace treadle::special
