// Maths functions of floats, written in the kernel language. They treat NaN, infinities and zeros as C's do, and the
// elementary ones are within 4 ULP over their whole domain on every device. docs/reference/maths.md has each one's
// error.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle {

#define TREADLE_ELEMENTARY(name)                                                          \
  namespace lang {                                                                        \
  Value<> name##_of(const Operand& x);                                                    \
  }                                                                                       \
  template <Traced V>                                                                     \
  Value<typename V::TracedType> name(const V& x, const Where& where = Where::current()) { \
    return lang::name##_of({x, where});                                                   \
  }
TREADLE_ELEMENTARY(sin)
TREADLE_ELEMENTARY(cos)
TREADLE_ELEMENTARY(tan)
/// sin(pi x) and cos(pi x). They are exact at multiples of 1/2, and cheaper than sin() and cos().
TREADLE_ELEMENTARY(sinpi)
TREADLE_ELEMENTARY(cospi)
TREADLE_ELEMENTARY(asin)
TREADLE_ELEMENTARY(acos)
TREADLE_ELEMENTARY(atan)
TREADLE_ELEMENTARY(sinh)
TREADLE_ELEMENTARY(cosh)
TREADLE_ELEMENTARY(tanh)
TREADLE_ELEMENTARY(asinh)
TREADLE_ELEMENTARY(acosh)
TREADLE_ELEMENTARY(atanh)
TREADLE_ELEMENTARY(exp)
/// Exact at integers.
TREADLE_ELEMENTARY(exp2)
TREADLE_ELEMENTARY(expm1)
TREADLE_ELEMENTARY(log)
/// Exact at powers of two.
TREADLE_ELEMENTARY(log2)
TREADLE_ELEMENTARY(log10)
TREADLE_ELEMENTARY(log1p)
TREADLE_ELEMENTARY(cbrt)
/// 1 / sqrt(x)
TREADLE_ELEMENTARY(rsqrt)
TREADLE_ELEMENTARY(erf)
TREADLE_ELEMENTARY(erfc)
TREADLE_ELEMENTARY(erfinv)
/// C's tgamma.
TREADLE_ELEMENTARY(gamma)
/// ln |gamma(x)|
TREADLE_ELEMENTARY(lgamma)
/// To the nearest integer, ties away from zero.
TREADLE_ELEMENTARY(round)
#undef TREADLE_ELEMENTARY

#define TREADLE_ELEMENTARY(name, a, b)                                                            \
  namespace lang {                                                                                \
  Value<> name##_of(const Operand& a, const Operand& b);                                          \
  }                                                                                               \
  template <class A, class B>                                                                     \
    requires lang::OperandPair<A, B>                                                              \
  Value<lang::Common<A, B>> name(const A& a, const B& b, const Where& where = Where::current()) { \
    return lang::name##_of({a, where}, {b, where});                                               \
  }
TREADLE_ELEMENTARY(atan2, y, x)
TREADLE_ELEMENTARY(pow, x, y)
TREADLE_ELEMENTARY(hypot, x, y)
/// The exact remainder, with the sign of x.
TREADLE_ELEMENTARY(fmod, x, y)
TREADLE_ELEMENTARY(copysign, x, y)
TREADLE_ELEMENTARY(nextafter, x, y)
#undef TREADLE_ELEMENTARY

/// Whether a float's sign bit is set, as it is in -0.
Value<bool> signbit(const Operand& x);

/// fraction * 2^exponent. The fraction's size is in [1/2, 1), except that 0, infinity and NaN stay, with exponent 0.
template <class T = Any>
struct FractionAndExponent {
  Value<T> fraction;
  Value<std::int32_t> exponent;
};

namespace lang {

Value<> ldexp_of(const Operand& x, const Operand& exponent);
FractionAndExponent<> frexp_of(const Operand& x);
/// A function of one operand ignores `y`.
Value<> approximate(ir::Op op, const Operand& x, const Operand& y);

}  // namespace lang

/// x * 2^exponent, for an integer of any type.
template <Traced V>
Value<typename V::TracedType> ldexp(const V& x, const Operand& exponent) {
  return lang::ldexp_of({x, exponent.where}, exponent);
}

/// Exact, for subnormals too. ldexp() reverses it.
template <Traced V>
FractionAndExponent<typename V::TracedType> frexp(const V& x, const Where& where = Where::current()) {
  const FractionAndExponent<> parts = lang::frexp_of({x, where});
  return {parts.fraction, parts.exponent};
}

/// A GPU's own approximations, of a few instructions each. They hold for moderate arguments only, promise nothing of
/// NaN, infinities and subnormals, and differ between devices. f64 and the CPU get the accurate functions.
namespace fast {

#define TREADLE_FAST(name, op)                                                            \
  template <Traced V>                                                                     \
  Value<typename V::TracedType> name(const V& x, const Where& where = Where::current()) { \
    return lang::approximate(ir::Op::op, {x, where}, {x, where});                         \
  }
TREADLE_FAST(sin, FastSin)
TREADLE_FAST(cos, FastCos)
TREADLE_FAST(exp, FastExp)
TREADLE_FAST(exp2, FastExp2)
TREADLE_FAST(log, FastLog)
TREADLE_FAST(log2, FastLog2)
TREADLE_FAST(tanh, FastTanh)
TREADLE_FAST(rsqrt, FastRsqrt)
#undef TREADLE_FAST

#define TREADLE_FAST(name, op)                                                                    \
  template <class A, class B>                                                                     \
    requires lang::OperandPair<A, B>                                                              \
  Value<lang::Common<A, B>> name(const A& x, const B& y, const Where& where = Where::current()) { \
    return lang::approximate(ir::Op::op, {x, where}, {y, where});                                 \
  }
/// For a positive x.
TREADLE_FAST(pow, FastPow)
TREADLE_FAST(divide, FastDivide)
#undef TREADLE_FAST

}  // namespace fast
}  // namespace treadle
