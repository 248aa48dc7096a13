#pragma once

#include "lang/math/support.hpp"
#include "treadle/lang/complex.hpp"

namespace treadle::lang {

/// near_one * 2^exponent. The larger part of `near_one` is in [1, 2), so its squares neither overflow nor vanish.
struct ScaledComplex {
  explicit ScaledComplex(const Complex<>& z);

  Value<std::int32_t> exponent;
  Complex<> near_one;
};

/// Two operands in their common type.
std::array<Complex<>, 2> complex_pair(std::string_view name, const ComplexOperand& a, const ComplexOperand& b);

inline Complex<> cast_parts(const Complex<>& z, DType type) { return {cast(z.real, type), cast(z.imag, type)}; }

/// By its bits, so that a subnormal is not 0 on any device.
inline Value<bool> is_zero(const Value<>& x) { return (bitcast(x, bits_type(x.type())) << 1) == 0; }
inline Value<bool> is_zero(const Complex<>& z) { return is_zero(z.real) && is_zero(z.imag); }
inline Value<bool> is_infinite(const Complex<>& z) { return isinf(z.real) || isinf(z.imag); }

}  // namespace treadle::lang
