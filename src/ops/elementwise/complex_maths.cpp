#include "ops/elementwise/complex_maths.hpp"

#include <numbers>

namespace treadle::ops {
namespace {

constexpr double right_angle = std::numbers::pi / 2;

Complex<> times_i(Pair z) { return {-z.imag, z.real}; }
Complex<> over_i(Pair z) { return {z.imag, -z.real}; }

/// From here on 1 is lost beside z^2, in f64 too.
Value<bool> is_huge(Pair z) { return abs(z.real) > 1e9 || abs(z.imag) > 1e9; }

/// What asin and acos share. The products of sqrt(1 - z) and sqrt(1 + z) that they take cannot cancel.
struct Roots {
  explicit Roots(Pair z) : below(sqrt(1 - z)), above(sqrt(1 + z)) {
    const Value<> ordinary = asinh(below.real * above.imag - below.imag * above.real);
    const Value<> far = log(abs(z * 0.5)) + 2 * std::numbers::ln2;
    height = copysign(select(is_huge(z), far, ordinary), z.imag);
  }

  Complex<> below;
  Complex<> above;
  Value<> height;  ///< The imaginary part of asin(z).
};

/// `w`, or NaN where only the angle is unknown, however small the size.
Complex<> unless_aimless(Pair w, Pair z) {
  const Value<bool> aimless = isfinite(z.real) && !isfinite(z.imag);
  return {select(aimless, not_a_number, w.real), select(aimless, not_a_number, w.imag)};
}

/// `w`, except that an infinite growth outweighs an angle that is unknown.
Complex<> outgrown(Pair w, Pair z, const Value<bool>& grows) {
  return {select(grows && !isfinite(z.imag), abs(z.real), w.real), w.imag};
}

}  // namespace

Complex<> complex_exp(Pair z) { return outgrown(unless_aimless(exp(z), z), z, isinf(z.real) && z.real > 0); }
Complex<> complex_sinh(Pair z) { return outgrown(sinh(z), z, isinf(z.real)); }
Complex<> complex_cosh(Pair z) { return outgrown(cosh(z), z, isinf(z.real)); }

Complex<> complex_tanh(Pair z) {
  const Complex<> w = unless_aimless(tanh(z), z);
  return {select(z.real == 0, z.real, w.real), w.imag};
}

Complex<> complex_sin(Pair z) { return over_i(complex_sinh(times_i(z))); }
Complex<> complex_cos(Pair z) { return complex_cosh(times_i(z)); }
Complex<> complex_tan(Pair z) { return over_i(complex_tanh(times_i(z))); }

Complex<> complex_asin(Pair z) {
  const Roots roots(z);
  const Value<> across = roots.below.real * roots.above.real - roots.below.imag * roots.above.imag;
  return {select(z.real == 0, z.real, atan2(z.real, select(is_huge(z), abs(z.imag), across))), roots.height};
}

Complex<> complex_acos(Pair z) {
  const Roots roots(z);
  const Value<> turn = select(is_huge(z), atan2(abs(z.imag), z.real), 2 * atan2(roots.below.real, roots.above.real));
  return {select(z.real == 0, right_angle, turn), -roots.height};
}

Complex<> complex_asinh(Pair z) { return over_i(complex_asin(times_i(z))); }

Complex<> complex_acosh(Pair z) {
  const Complex<> w = complex_acos(z);
  return {abs(w.imag), copysign(w.real, z.imag)};
}

Complex<> complex_atanh(Pair z) {
  const Value<> x = abs(z.real);
  const Value<> y = abs(z.imag);
  const Value<> gap = opaque(1 - x);
  const Value<> at_pole = (log(hypot(2, y)) - log(y)) * 0.5;
  const Complex<> near = {select(x == 1, at_pole, log1p(4 * x / (gap * gap + y * y)) * 0.25),
                          atan2(2 * y, gap * opaque(1 + x) - y * y) * 0.5};
  const Value<> size = hypot(x, y);
  const auto over_norm = [&](Real part) { return select(isinf(size), 0, opaque(part / size) / size); };
  const Complex<> far = {over_norm(x), select(isnan(y) || isnan(size), x + y, right_angle - over_norm(y))};
  const Complex<> w = select(is_huge(z), far, near);
  return {copysign(select(x == 0, x, w.real), z.real), copysign(w.imag, z.imag)};
}

Complex<> complex_atan(Pair z) { return over_i(complex_atanh(times_i(z))); }

Complex<> complex_expm1(Pair z) {
  const Complex<> whole = complex_exp(z);
  const Value<> half_sine = sin(z.imag * 0.5);
  const Value<> small = expm1(z.real) * cos(z.imag) - 2 * half_sine * half_sine;
  return {select(abs(z.real) < 1, small, whole.real - 1), whole.imag};
}

Complex<> complex_log1p(Pair z) {
  const Complex<> whole = log(z + 1);
  const Value<> small = log1p(z.real * opaque(z.real + 2) + z.imag * z.imag) * 0.5;
  return {select(abs(z.real) < 0.5 && abs(z.imag) < 0.5, small, whole.real), whole.imag};
}

}  // namespace treadle::ops
