#include "lang/math/complex_support.hpp"

namespace treadle::lang {
namespace {

Value<std::int32_t> larger_exponent(const Complex<>& z) {
  const FloatFormat format(z.type());
  return format.unpack(maximum(format.magnitude_bits(z.real), format.magnitude_bits(z.imag))).exponent;
}

Complex<> scale_parts(const Complex<>& z, const Value<>& exponent) {
  return {ldexp(z.real, exponent), ldexp(z.imag, exponent)};
}

Complex<> divide_scaled(const Complex<>& a, const Complex<>& b) {
  const ScaledComplex above(a);
  const ScaledComplex below(b);
  const Complex<> ordinary =
      scale_parts(above.near_one * conj(below.near_one) / norm(below.near_one), above.exponent - below.exponent);
  const Complex<> by_zero = a * copysign(Scalar::highest(b.type()), b.real);
  const Value<bool> vanishes = is_infinite(b) && isfinite(a.real) && isfinite(a.imag);
  return select(is_zero(b), by_zero, select(vanishes, 0, ordinary));
}

}  // namespace

ScaledComplex::ScaledComplex(const Complex<>& z) : exponent(larger_exponent(z)), near_one(scale_parts(z, -exponent)) {}

std::array<Complex<>, 2> complex_pair(std::string_view name, const ComplexOperand& a, const ComplexOperand& b) {
  const DType type = float_type(name, a.real, b.real);
  return {Complex<>{a.real.as(type), a.imag.as(type)}, Complex<>{b.real.as(type), b.imag.as(type)}};
}

Complex<> complex_sum(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("add", a, b);
  if (a.is_real || b.is_real) return {x.real + y.real, a.is_real ? y.imag : x.imag};
  return {x.real + y.real, x.imag + y.imag};
}

Complex<> complex_difference(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("subtract", a, b);
  if (a.is_real || b.is_real) return {x.real - y.real, a.is_real ? -y.imag : x.imag};
  return {x.real - y.real, x.imag - y.imag};
}

Complex<> complex_product(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("multiply", a, b);
  if (a.is_real || b.is_real) return {x.real * y.real, a.is_real ? x.real * y.imag : x.imag * y.real};
  return {multiply_add(x.real, y.real, -(x.imag * y.imag)), multiply_add(x.real, y.imag, x.imag * y.real)};
}

Complex<> complex_quotient(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("divide", a, b);
  if (b.is_real) return {x.real / y.real, x.imag / y.real};
  const DType working = working_type(x.type());
  return cast_parts(divide_scaled(cast_parts(x, working), cast_parts(y, working)), x.type());
}

Value<bool> complex_equal(const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("equal", a, b);
  return x.real == y.real && x.imag == y.imag;
}

Complex<> complex_select(const Operand& condition, const ComplexOperand& a, const ComplexOperand& b) {
  const auto [x, y] = complex_pair("select", a, b);
  const Value<> chooses = condition.as(DType::Bool);
  return {select(chooses, x.real, y.real), select(chooses, x.imag, y.imag)};
}

}  // namespace treadle::lang
