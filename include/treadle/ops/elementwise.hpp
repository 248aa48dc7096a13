// NumPy's elementwise functions. Operands broadcast and are promoted; one of a kind that a function does not take
// throws TypeError. docs/reference/functions.md lists where results differ from NumPy's.
#pragma once

#include "treadle/array/reference.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle {

// Arithmetic.
Array negative(const Array& x);
Array positive(const Array& x);
Array abs(const Array& x);
Array fabs(const Array& x);
Array sign(const Array& x);
Array square(const Array& x);
Array reciprocal(const Array& x);
Array add(const Array& a, const Array& b);
Array subtract(const Array& a, const Array& b);
Array multiply(const Array& a, const Array& b);
/// Integers give the default float.
Array divide(const Array& a, const Array& b);
/// These two round the quotient down, so the remainder has the sign of `b`. An integer over 0 gives 0.
Array floor_divide(const Array& a, const Array& b);
Array remainder(const Array& a, const Array& b);
/// The remainder with the sign of `a`.
Array fmod(const Array& a, const Array& b);
/// An integer to a negative integer power is an error.
Array pow(const Array& a, const Array& b);
Array gcd(const Array& a, const Array& b);
Array lcm(const Array& a, const Array& b);

// Parts of complex numbers. They take real ones too.
Array real(const Array& x);
Array imag(const Array& x);
Array conj(const Array& x);
Array angle(const Array& x);
/// real + imag i, exactly, whatever the parts hold.
Array make_complex(const Array& real, const Array& imag);

// Functions of floats. An integer becomes the smallest float that holds it.
Array sqrt(const Array& x);
Array cbrt(const Array& x);
Array exp(const Array& x);
Array exp2(const Array& x);
Array expm1(const Array& x);
Array log(const Array& x);
Array log2(const Array& x);
Array log10(const Array& x);
Array log1p(const Array& x);
Array sin(const Array& x);
Array cos(const Array& x);
Array tan(const Array& x);
Array asin(const Array& x);
Array acos(const Array& x);
Array atan(const Array& x);
Array sinh(const Array& x);
Array cosh(const Array& x);
Array tanh(const Array& x);
Array asinh(const Array& x);
Array acosh(const Array& x);
Array atanh(const Array& x);
Array deg2rad(const Array& x);
Array rad2deg(const Array& x);
Array atan2(const Array& a, const Array& b);
Array hypot(const Array& a, const Array& b);
Array logaddexp(const Array& a, const Array& b);
Array logaddexp2(const Array& a, const Array& b);
Array copysign(const Array& a, const Array& b);
Array nextafter(const Array& a, const Array& b);
Array heaviside(const Array& a, const Array& b);
Array ldexp(const Array& x, const Array& exponent);

// Rounding. Ties go to the even neighbour, and integers keep their type except in rint().
Array floor(const Array& x);
Array ceil(const Array& x);
Array trunc(const Array& x);
Array rint(const Array& x);
Array round(const Array& x, std::int64_t decimals = 0);

// Comparisons. Integers of any two types compare exactly, and complex numbers by their real parts first.
Array equal(const Array& a, const Array& b);
Array not_equal(const Array& a, const Array& b);
Array less(const Array& a, const Array& b);
Array less_equal(const Array& a, const Array& b);
Array greater(const Array& a, const Array& b);
Array greater_equal(const Array& a, const Array& b);
Array isnan(const Array& x);
Array isinf(const Array& x);
Array isfinite(const Array& x);
Array isposinf(const Array& x);
Array isneginf(const Array& x);
Array signbit(const Array& x);
/// NaN if either is.
Array minimum(const Array& a, const Array& b);
Array maximum(const Array& a, const Array& b);
/// NaN only if both are.
Array fmin(const Array& a, const Array& b);
Array fmax(const Array& a, const Array& b);

// Logic, where any number but 0 is true.
Array logical_not(const Array& x);
Array logical_and(const Array& a, const Array& b);
Array logical_or(const Array& a, const Array& b);
Array logical_xor(const Array& a, const Array& b);

// Bits. A shift by a negative count or by the width or more leaves only the sign.
Array bitwise_invert(const Array& x);
Array bitwise_count(const Array& x);
Array bitwise_and(const Array& a, const Array& b);
Array bitwise_or(const Array& a, const Array& b);
Array bitwise_xor(const Array& a, const Array& b);
Array bitwise_left_shift(const Array& a, const Array& b);
Array bitwise_right_shift(const Array& a, const Array& b);

/// `chosen` where the condition holds, and `otherwise` elsewhere.
Array where(const Array& condition, const Array& chosen, const Array& otherwise);
/// minimum(maximum(x, low), high)
Array clip(const Array& x, const std::optional<Array>& low, const std::optional<Array>& high = {});
/// Infinities become the type's ends unless numbers are given for them.
Array nan_to_num(const Array& x, double nan = 0, std::optional<double> posinf = {}, std::optional<double> neginf = {});

/// |a - b| <= atol + rtol |b|, or a == b.
Array isclose(const Array& a, const Array& b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);
/// These two give a bool with no axes, and wait for nothing.
Array allclose(const Array& a, const Array& b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false);
Array array_equal(const Array& a, const Array& b, bool equal_nan = false);

// NumPy's other names.
inline Array absolute(const Array& x) { return abs(x); }
inline Array conjugate(const Array& x) { return conj(x); }
inline Array arcsin(const Array& x) { return asin(x); }
inline Array arccos(const Array& x) { return acos(x); }
inline Array arctan(const Array& x) { return atan(x); }
inline Array arcsinh(const Array& x) { return asinh(x); }
inline Array arccosh(const Array& x) { return acosh(x); }
inline Array arctanh(const Array& x) { return atanh(x); }
inline Array radians(const Array& x) { return deg2rad(x); }
inline Array degrees(const Array& x) { return rad2deg(x); }
inline Array invert(const Array& x) { return bitwise_invert(x); }
inline Array true_divide(const Array& a, const Array& b) { return divide(a, b); }
inline Array mod(const Array& a, const Array& b) { return remainder(a, b); }
inline Array power(const Array& a, const Array& b) { return pow(a, b); }
inline Array arctan2(const Array& a, const Array& b) { return atan2(a, b); }
inline Array left_shift(const Array& a, const Array& b) { return bitwise_left_shift(a, b); }
inline Array right_shift(const Array& a, const Array& b) { return bitwise_right_shift(a, b); }

// Operators mean what they do in Python. `a += b` is `a = a + b` that keeps the type and shape of `a`, or throws.
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator+(const Array& x) { return positive(x); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator!(const Array& x) { return logical_not(x); }

/// Replaces `target` by the result of an operation on it, cast within its kind. `caller` starts an error's message.
Array& assign_result(std::string_view caller, Array& target, const Array& result);
ArrayRef assign_result(std::string_view caller, const ArrayRef& target, const Array& result);

#define TREADLE_OPERATOR(symbol, function) \
  inline Array operator symbol(const Array& a, const Array& b) { return function(a, b); }
#define TREADLE_ASSIGNING(symbol, function)                                 \
  TREADLE_OPERATOR(symbol, function)                                        \
  inline Array& operator symbol## = (Array & a, const Array& b) {           \
    return assign_result(#function, a, function(a, b));                     \
  }                                                                         \
  inline ArrayRef operator symbol## = (const ArrayRef& a, const Array& b) { \
    return assign_result(#function, a, function(a.value(), b));             \
  }
TREADLE_ASSIGNING(+, add)
TREADLE_ASSIGNING(-, subtract)
TREADLE_ASSIGNING(*, multiply)
TREADLE_ASSIGNING(/, divide)
TREADLE_ASSIGNING(%, remainder)
TREADLE_ASSIGNING(&, bitwise_and)
TREADLE_ASSIGNING(|, bitwise_or)
TREADLE_ASSIGNING(^, bitwise_xor)
TREADLE_ASSIGNING(<<, bitwise_left_shift)
TREADLE_ASSIGNING(>>, bitwise_right_shift)
TREADLE_OPERATOR(==, equal)
TREADLE_OPERATOR(!=, not_equal)
TREADLE_OPERATOR(<, less)
TREADLE_OPERATOR(<=, less_equal)
TREADLE_OPERATOR(>, greater)
TREADLE_OPERATOR(>=, greater_equal)
TREADLE_OPERATOR(&&, logical_and)
TREADLE_OPERATOR(||, logical_or)
#undef TREADLE_ASSIGNING
#undef TREADLE_OPERATOR

}  // namespace treadle
