#include <cmath>
#include <numbers>

#include "lang/math/complex_support.hpp"

namespace treadle::lang {
namespace {

Complex<> times_i(const Complex<>& z) { return {-z.imag, z.real}; }
Complex<> over_i(const Complex<>& z) { return {z.imag, -z.real}; }

/// A product in which a factor of 0 wins over infinity and NaN, so that a function stays real on the real axis.
Value<> product_or_zero(const Value<>& a, const Value<>& b) {
  const FloatFormat format(a.type());
  return select(is_zero(a) || is_zero(b), format.from_bits(format.sign_bit(a) ^ format.sign_bit(b)), opaque(a * b));
}

/// (a cos(angle), b sin(angle)) * extra. A growth that would overflow before the sine shrinks it comes in two factors.
Complex<> turned(const Value<>& a, const Value<>& b, const Value<>& extra, const Value<>& angle) {
  return {product_or_zero(product_or_zero(a, cos(angle)), extra),
          product_or_zero(product_or_zero(b, sin(angle)), extra)};
}

/// From here on e^-|x| is lost beside e^|x|.
Value<bool> is_far(const Value<>& x) { return abs(x) > 20; }

Complex<> hyperbolic_wave(const Complex<>& z, bool is_sine) {
  const Value<bool> far = is_far(z.real);
  const Value<> root = exp(abs(z.real) * 0.5);
  const Value<> odd = select(far, copysign(root * 0.5, z.real), sinh(z.real));
  const Value<> even = select(far, root * 0.5, cosh(z.real));
  return turned(is_sine ? odd : even, is_sine ? even : odd, select(far, root, 1), z.imag);
}

Complex<> whole_power(const Complex<>& z, int power) {
  if (power == 0) return {cast(1, z.type()), cast(0, z.type())};
  if (power < 0) return whole_power(1 / z, -power);
  if (power == 1) return z;
  const Complex<> half = whole_power(z, power / 2);
  return power % 2 == 0 ? half * half : half * half * z;
}

}  // namespace

Complex<> apply_complex(const char* name, const ComplexOperand& z, Complex<> (*function)(const Complex<>&)) {
  const Complex<> argument = complex_pair(name, z, z)[0];
  return cast_parts(function(cast_parts(argument, working_type(argument.type()))), argument.type());
}

Complex<> complex_exp(const Complex<>& z) {
  const Value<bool> halves = z.real > 20;
  const Value<> growth = exp(select(halves, z.real * 0.5, z.real));
  return turned(growth, growth, select(halves, growth, 1), z.imag);
}

Complex<> complex_log(const Complex<>& z) {
  const ScaledComplex scaled(z);
  // Near the unit circle the logarithm is small, and scaling would make it a difference of two larger ones.
  const Value<bool> moderate = scaled.exponent == -1;
  const Complex<> w = select(moderate, z, scaled.near_one);
  const Value<> larger = maximum(abs(w.real), abs(w.imag));
  const Value<> smaller = minimum(abs(w.real), abs(w.imag));
  const Value<> excess = multiply_add(smaller, smaller, opaque(opaque(larger - 1) * opaque(larger + 1)));
  const Value<> ordinary =
      multiply_add(cast(select(moderate, 0, scaled.exponent), z.type()), std::numbers::ln2, log1p(excess) * 0.5);
  return {select(is_infinite(z), Scalar::highest(z.type()), ordinary), arg(z)};
}

// The larger part comes from a sum that cannot cancel, and the smaller from it.
Complex<> complex_sqrt(const Complex<>& z) {
  const ScaledComplex scaled(z);
  const Value<> sum = abs(scaled.near_one.real) + refined_root(norm(scaled.near_one));
  const Value<> root = ldexp(refined_root(select((scaled.exponent & 1) == 0, sum * 0.5, sum)), scaled.exponent >> 1);
  const Value<> larger = select(is_infinite(z), Scalar::highest(z.type()), root);
  const Value<> smaller = select(is_zero(z) || isinf(z.imag), larger, abs(z.imag) / opaque(larger + larger));
  const Value<bool> leftward = signbit(z.real);
  return {select(leftward, smaller, larger), copysign(select(leftward, larger, smaller), z.imag)};
}

Complex<> complex_sinh(const Complex<>& z) { return hyperbolic_wave(z, true); }
Complex<> complex_cosh(const Complex<>& z) { return hyperbolic_wave(z, false); }

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), whose divisor cannot cancel.
Complex<> complex_tanh(const Complex<>& z) {
  const Value<> odd = sinh(z.real);
  const Value<> cosine = cos(z.imag);
  const Value<> wave = product_or_zero(sin(z.imag), cosine);
  const Value<> divisor = multiply_add(odd, odd, cosine * cosine);
  const Complex<> near = {odd * cosh(z.real) / divisor, select(is_zero(z.imag), z.imag, wave / divisor)};
  const Complex<> far = {copysign(1, z.real), product_or_zero(wave * 4, exp(abs(z.real) * -2))};
  return select(is_far(z.real), far, near);
}

Complex<> complex_sin(const Complex<>& z) { return over_i(complex_sinh(times_i(z))); }
Complex<> complex_cos(const Complex<>& z) { return complex_cosh(times_i(z)); }
Complex<> complex_tan(const Complex<>& z) { return over_i(complex_tanh(times_i(z))); }

Complex<> complex_pow(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("pow", a, b);
  const Complex<> base = cast_parts(x, working_type(x.type()));
  const Complex<> power = cast_parts(y, base.type());
  if (b.is_real && b.real.is_literal) {
    const double known = b.real.literal.as_double();
    if (std::abs(known) <= 16 && known == std::trunc(known))
      return cast_parts(whole_power(base, static_cast<int>(known)), x.type());
  }
  const Complex<> ordinary = complex_exp(b.is_real ? complex_log(base) * power.real : complex_log(base) * power);
  return cast_parts(select(is_zero(power), 1, select(is_zero(base) && power.real > 0, 0, ordinary)), x.type());
}

}  // namespace treadle::lang
