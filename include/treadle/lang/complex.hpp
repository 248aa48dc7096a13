// Complex numbers in kernels. docs/reference/maths.md gives their accuracy and special cases.
#pragma once

#include "treadle/lang/math.hpp"

namespace treadle {
namespace lang {

/// std::complex, recognised without its header.
template <class Z>
concept HostComplex = requires(const Z& z) {
  { z.real() } -> std::floating_point;
  { z.imag() } -> std::floating_point;
};

}  // namespace lang

/// Two floats of one type. `Complex<>` has that type as a run-time DType.
template <class T = Any>
struct Complex {
  Value<T> real;
  Value<T> imag;

  /// Of each part.
  DType type() const { return real.type(); }

  /// To or from Complex<>. The latter throws KernelError if the parts have another type.
  template <class U>
    requires(!std::is_same_v<T, U> && (std::is_same_v<T, Any> || std::is_same_v<U, Any>))
  operator Complex<U>() const {
    return {real, imag};
  }
};

template <class T>
Complex(Value<T>, Value<T>) -> Complex<T>;

namespace lang {

/// A Complex, a std::complex literal, or a real value or literal.
struct ComplexOperand {
  template <class T>
  ComplexOperand(const Complex<T>& z, const Where& where = Where::current())
      : real(z.real, where), imag(z.imag, where) {}
  template <HostComplex Z>
  ComplexOperand(const Z& z, const Where& where = Where::current()) : real(z.real(), where), imag(z.imag(), where) {}
  template <std::convertible_to<Operand> R>
  ComplexOperand(const R& x, const Where& where = Where::current()) : real(x, where), imag(0, where), is_real(true) {}

  Operand real;
  Operand imag;
  bool is_real = false;  ///< Its imaginary part takes no part in arithmetic, where infinity times 0 would give NaN.
};

/// Any of those but a Complex.
struct OtherOperand : ComplexOperand {
  template <class V>
    requires HostComplex<V> || std::convertible_to<V, Operand>
  OtherOperand(const V& value, const Where& where = Where::current()) : ComplexOperand(value, where) {}
};

template <class T>
struct Element<Complex<T>> {
  using Type = T;
};

template <class Z>
concept AnyComplex = HostComplex<Z> || std::is_same_v<Z, Complex<typename Element<Z>::Type>>;

/// One of them is complex, and one is traced.
template <class A, class B>
concept ComplexPair = (AnyComplex<A> || AnyComplex<B>) && std::convertible_to<A, ComplexOperand> &&
                      std::convertible_to<B, ComplexOperand> &&
                      !(std::is_void_v<typename Element<A>::Type> && std::is_void_v<typename Element<B>::Type>);

Complex<> complex_sum(const ComplexOperand& a, const ComplexOperand& b);
Complex<> complex_difference(const ComplexOperand& a, const ComplexOperand& b);
Complex<> complex_product(const ComplexOperand& a, const ComplexOperand& b);
Complex<> complex_quotient(const ComplexOperand& a, const ComplexOperand& b);
Complex<> complex_pow(const ComplexOperand& a, const ComplexOperand& b);
Value<bool> complex_equal(const ComplexOperand& a, const ComplexOperand& b);
Complex<> complex_select(const Operand& condition, const ComplexOperand& a, const ComplexOperand& b);

}  // namespace lang

// An operator learns its line from the conversion of one operand, and so has a form for each side that may convert.
#define TREADLE_COMPLEX(name, function)                                                  \
  template <class T>                                                                     \
  Complex<T> name(const Complex<T>& a, const lang::ComplexOperand& b) {                  \
    return lang::function({a, b.real.where}, b);                                         \
  }                                                                                      \
  template <class T>                                                                     \
  Complex<T> name(const lang::OtherOperand& a, const Complex<T>& b) {                    \
    return lang::function(a, {b, a.real.where});                                         \
  }                                                                                      \
  template <class A, class B>                                                            \
    requires((Traced<A> && lang::HostComplex<B>) || (lang::HostComplex<A> && Traced<B>)) \
  Complex<lang::Common<A, B>> name(const A& a, const B& b) {                             \
    return lang::function(a, b);                                                         \
  }
/// Either side may be a Complex, a real value, a number or a std::complex. Infinite parts get no special care.
TREADLE_COMPLEX(operator+, complex_sum)
TREADLE_COMPLEX(operator-, complex_difference)
TREADLE_COMPLEX(operator*, complex_product)
/// It overflows or vanishes only where the quotient does.
TREADLE_COMPLEX(operator/, complex_quotient)
/// exp(b log a), or repeated products if `b` is a small whole literal.
TREADLE_COMPLEX(pow, complex_pow)
#undef TREADLE_COMPLEX

/// Both parts compare as floats do.
template <class A, class B>
  requires lang::ComplexPair<A, B>
Value<bool> operator==(const A& a, const B& b) {
  return lang::complex_equal(a, b);
}
template <class A, class B>
  requires lang::ComplexPair<A, B>
Value<bool> operator!=(const A& a, const B& b) {
  return !lang::complex_equal(a, b);
}

/// One of the two may be real, or a literal.
template <Traced C, class A, class B>
  requires lang::ComplexPair<A, B>
Complex<lang::Common<A, B>> select(const C& condition, const A& chosen, const B& otherwise,
                                   const Where& where = Where::current()) {
  return lang::complex_select({condition, where}, {chosen, where}, {otherwise, where});
}

/// These two are exact.
template <class T>
Complex<T> operator-(const Complex<T>& z) {
  return {-z.real, -z.imag};
}
template <class T>
Complex<T> conj(const Complex<T>& z) {
  return {z.real, -z.imag};
}
/// It overflows only where the result does.
template <class T>
Value<T> abs(const Complex<T>& z, const Where& where = Where::current()) {
  return hypot(z.real, z.imag, where);
}
/// The angle from the positive real axis, from -pi to pi.
template <class T>
Value<T> arg(const Complex<T>& z, const Where& where = Where::current()) {
  return atan2(z.imag, z.real, where);
}
/// The square of abs().
template <class T>
Value<T> norm(const Complex<T>& z) {
  return multiply_add(z.real, z.real, z.imag * z.imag);
}

#define TREADLE_COMPLEX(name)                                                   \
  namespace lang {                                                              \
  Complex<> complex_##name(const Complex<>& z);                                 \
  }                                                                             \
  template <class T>                                                            \
  Complex<T> name(const Complex<T>& z, const Where& where = Where::current()) { \
    return lang::apply_complex(#name, {z, where}, lang::complex_##name);        \
  }
namespace lang {
/// Checks the type, and takes floats narrower than f32 through it.
Complex<> apply_complex(const char* name, const ComplexOperand& z, Complex<> (*function)(const Complex<>&));
}  // namespace lang
/// It and the circular and hyperbolic functions are real on the real axis, even where they overflow.
TREADLE_COMPLEX(exp)
/// log and sqrt are cut along the negative real axis, where the sign of a zero picks the side.
TREADLE_COMPLEX(log)
TREADLE_COMPLEX(sqrt)
TREADLE_COMPLEX(sin)
TREADLE_COMPLEX(cos)
TREADLE_COMPLEX(tan)
TREADLE_COMPLEX(sinh)
TREADLE_COMPLEX(cosh)
TREADLE_COMPLEX(tanh)
#undef TREADLE_COMPLEX

}  // namespace treadle
