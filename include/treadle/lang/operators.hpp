// Arithmetic on traced values. Both operands have one type; docs/reference/kernels.md defines every result.
#pragma once

#include <concepts>

#include "treadle/lang/variable.hpp"

namespace treadle {
namespace lang {

Value<> unary(ir::Op op, const Operand& a, const Where& where);
Value<> binary(ir::Op op, const Operand& a, const Operand& b, const Where& where);
Value<> ternary(ir::Op op, const Operand& a, const Operand& b, const Operand& c, const Where& where);
Value<> convert(ir::Op op, const Operand& a, DType type);

template <class V>
struct Element {
  using Type = void;
};
template <Traced V>
struct Element<V> {
  using Type = typename V::TracedType;
};

/// The type of a result computed from an A and a B, either of which may be a literal.
template <class A, class B, class First = typename Element<A>::Type, class Second = typename Element<B>::Type>
using Common = std::conditional_t<std::is_void_v<First> || std::is_same_v<Second, UIndex> ||
                                      (std::is_same_v<Second, Index> && std::is_same_v<First, std::uint32_t>),
                                  std::conditional_t<std::is_void_v<Second>, Any, Second>, First>;

/// Two values, or a value and a literal.
template <class A, class B>
concept OperandPair = std::convertible_to<A, Operand> && std::convertible_to<B, Operand> && (Traced<A> || Traced<B>);

/// Lets a u32 on the left of a position give a position.
template <PositionType T>
struct PositionOperand : Operand {
  template <std::same_as<Value<T>> V>
  PositionOperand(const V& position, const Where& where = Where::current()) : Operand(position, where) {}
};

}  // namespace lang

// An operator has no default arguments, so it learns its line from the conversion of one operand.
#define TREADLE_OPERATOR(symbol, op, Result, first, second)           \
  template <Traced V>                                                 \
  Value<Result> operator symbol(const V& a, const Operand& b) {       \
    return lang::binary(ir::Op::op, first, second, b.where);          \
  }                                                                   \
  template <Traced V>                                                 \
  Value<Result> operator symbol(const Literal& literal, const V& b) { \
    const Scalar a = literal.number;                                  \
    return lang::binary(ir::Op::op, first, second, literal.where);    \
  }
/// Integers wrap, an integer over 0 gives 0, and a shift count is taken modulo the width.
TREADLE_OPERATOR(+, Add, typename V::TracedType, a, b)
TREADLE_OPERATOR(-, Subtract, typename V::TracedType, a, b)
TREADLE_OPERATOR(*, Multiply, typename V::TracedType, a, b)
TREADLE_OPERATOR(/, Divide, typename V::TracedType, a, b)
TREADLE_OPERATOR(%, Remainder, typename V::TracedType, a, b)
TREADLE_OPERATOR(&, And, typename V::TracedType, a, b)
TREADLE_OPERATOR(|, Or, typename V::TracedType, a, b)
TREADLE_OPERATOR(^, Xor, typename V::TracedType, a, b)
TREADLE_OPERATOR(<<, ShiftLeft, typename V::TracedType, a, b)
TREADLE_OPERATOR(>>, ShiftRight, typename V::TracedType, a, b)
TREADLE_OPERATOR(==, Equal, bool, a, b)
TREADLE_OPERATOR(!=, NotEqual, bool, a, b)
TREADLE_OPERATOR(<, Less, bool, a, b)
TREADLE_OPERATOR(<=, LessEqual, bool, a, b)
TREADLE_OPERATOR(>, Less, bool, b, a)
TREADLE_OPERATOR(>=, LessEqual, bool, b, a)
#undef TREADLE_OPERATOR

/// A u32 on the left widens to Index or UIndex.
#define TREADLE_WIDENING(symbol, op, T)                                                               \
  inline Value<T> operator symbol(const Value<std::uint32_t>& a, const lang::PositionOperand<T>& b) { \
    return lang::binary(ir::Op::op, a, b, b.where);                                                   \
  }
TREADLE_WIDENING(+, Add, Index)
TREADLE_WIDENING(-, Subtract, Index)
TREADLE_WIDENING(*, Multiply, Index)
TREADLE_WIDENING(+, Add, UIndex)
TREADLE_WIDENING(*, Multiply, UIndex)
#undef TREADLE_WIDENING

/// Both sides are always evaluated.
template <Traced V>
Value<bool> operator&&(const V& a, const Operand& b) {
  return lang::binary(ir::Op::And, Operand(a, b.where).as(DType::Bool), b, b.where);
}
template <Traced V>
Value<bool> operator||(const V& a, const Operand& b) {
  return lang::binary(ir::Op::Or, Operand(a, b.where).as(DType::Bool), b, b.where);
}

namespace lang {

/// Where a traced value was made, which is the nearest that a unary operator can get to its own line.
Where origin_of(const Operand& operand);

}  // namespace lang

/// `-` takes numbers, `~` integers and `!` bools. An error names the line that made the operand.
template <Traced V>
Value<typename V::TracedType> operator-(const V& a) {
  const Operand operand(a);
  return lang::unary(ir::Op::Negate, operand, lang::origin_of(operand));
}
template <Traced V>
Value<typename V::TracedType> operator~(const V& a) {
  const Operand operand(a);
  return lang::unary(ir::Op::Not, operand, lang::origin_of(operand));
}
template <Traced V>
Value<bool> operator!(const V& a) {
  Operand operand(a);
  operand.where = lang::origin_of(operand);
  return lang::unary(ir::Op::Not, operand.as(DType::Bool), operand.where);
}

#define TREADLE_UNARY(name, op)                                                           \
  template <Traced V>                                                                     \
  Value<typename V::TracedType> name(const V& a, const Where& where = Where::current()) { \
    return lang::unary(ir::Op::op, a, where);                                             \
  }
/// The least signed integer stays as it is.
TREADLE_UNARY(abs, Abs)
/// These take floats and keep their type. On WebGPU a root may be a few ULP off.
TREADLE_UNARY(sqrt, Sqrt)
TREADLE_UNARY(floor, Floor)
TREADLE_UNARY(ceil, Ceil)
TREADLE_UNARY(trunc, Trunc)
/// To the nearest integer, ties to even.
TREADLE_UNARY(rint, Rint)
/// How many of an integer's bits are set, in its own type.
TREADLE_UNARY(popcount, PopCount)
/// The width of the type for 0.
TREADLE_UNARY(leading_zeros, LeadingZeros)
TREADLE_UNARY(trailing_zeros, TrailingZeros)
/// The same value, hidden from drivers that reorder or fold float arithmetic.
TREADLE_UNARY(opaque, Opaque)
#undef TREADLE_UNARY

#define TREADLE_BINARY(name, op)                                                                  \
  template <class A, class B>                                                                     \
    requires Traced<A> || Traced<B>                                                               \
  Value<lang::Common<A, B>> name(const A& a, const B& b, const Where& where = Where::current()) { \
    return lang::binary(ir::Op::op, a, b, where);                                                 \
  }
/// NaN if either is. -0 is less than +0.
TREADLE_BINARY(minimum, Min)
TREADLE_BINARY(maximum, Max)
/// The upper half of the exact product.
TREADLE_BINARY(multiply_high, MultiplyHigh)
#undef TREADLE_BINARY

/// `a * b + c`, rounded once or twice as the device does it fastest.
template <Traced V>
Value<typename V::TracedType> multiply_add(const V& a, const Operand& b, const Operand& c) {
  return lang::ternary(ir::Op::MultiplyAdd, a, b, c, b.where);
}

/// `chosen` where `condition` holds, else `otherwise`.
template <Traced C, std::convertible_to<Operand> A, std::convertible_to<Operand> B>
Value<lang::Common<A, B>> select(const C& condition, const A& chosen, const B& otherwise,
                                 const Where& where = Where::current()) {
  return lang::ternary(ir::Op::Select, condition, chosen, otherwise, where);
}
/// The same for each value of two tuples of one size.
Tuple select(const Operand& condition, const Tuple& chosen, const Tuple& otherwise);

/// Integers wrap. A float saturates to an integer, and NaN gives 0.
inline Value<> cast(const Operand& value, DType type) { return lang::convert(ir::Op::Cast, value, type); }
template <class T>
Value<T> cast(const Operand& value) {
  return cast(value, dtype_of<T>);
}

/// The same bits as another type of the same width.
inline Value<> bitcast(const Operand& value, DType type) { return lang::convert(ir::Op::Bitcast, value, type); }
template <class T>
Value<T> bitcast(const Operand& value) {
  return bitcast(value, dtype_of<T>);
}

/// These test the bits, which no driver folds away. Integers are finite.
Value<bool> isnan(const Operand& value);
Value<bool> isinf(const Operand& value);
Value<bool> isfinite(const Operand& value);

/// `count / piece` rounded up, for a positive `piece`.
template <Traced V>
Value<typename V::TracedType> ceil_div(const V& count, const Operand& piece) {
  const Value<> rest = count % piece;
  return count / piece + cast(is_signed(rest.type()) ? rest > 0 : rest != 0, rest.type());
}

/// The bits of `values` laid end to end in u32 words, first value lowest. The values have one type, not UIndex.
Tuple pack_words(const Tuple& values);
/// Reverses pack_words() for `count` values of `type`.
Tuple unpack_words(const Tuple& words, DType type, std::size_t count);

}  // namespace treadle
