// Functions of integers of every width. docs/reference/maths.md defines their result for every input.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle {
namespace lang {

Value<> rotate(const Operand& x, const Operand& count, bool leftward);
Value<> extract_bits_of(const Operand& x, const Operand& offset, const Operand& count);
Value<> insert_bits_of(const Operand& x, const Operand& field, const Operand& offset, const Operand& count);

template <class T>
using Unsigned = typename std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

}  // namespace lang

/// Over the type's own width: 1 as a u8 gives 128.
template <Traced V>
Value<typename V::TracedType> reverse_bits(const V& x, const Where& where = Where::current()) {
  return lang::unary(ir::Op::ReverseBits, x, where);
}

/// The count is any integer, taken modulo the width, so a negative one turns the other way.
template <Traced V>
Value<typename V::TracedType> rotate_left(const V& x, const Operand& count) {
  return lang::rotate({x, count.where}, count, true);
}
template <Traced V>
Value<typename V::TracedType> rotate_right(const V& x, const Operand& count) {
  return lang::rotate({x, count.where}, count, false);
}

/// The `count` bits from bit `offset` up, extended by their sign if `x` is signed. A field ends at the top of `x`.
template <Traced V>
Value<typename V::TracedType> extract_bits(const V& x, const Operand& offset, const Operand& count) {
  return lang::extract_bits_of({x, offset.where}, offset, count);
}

/// `x` with those bits replaced by the lowest of `field`.
template <Traced V>
Value<typename V::TracedType> insert_bits(const V& x, const Operand& field, const Operand& offset,
                                          const Operand& count) {
  return lang::insert_bits_of({x, field.where}, field, offset, count);
}

#define TREADLE_INTEGER(name, Result)                                                 \
  namespace lang {                                                                    \
  Value<> name##_of(const Operand& a, const Operand& b);                              \
  }                                                                                   \
  template <class A, class B, class T = lang::Common<A, B>>                           \
    requires lang::OperandPair<A, B>                                                  \
  Value<Result> name(const A& a, const B& b, const Where& where = Where::current()) { \
    return lang::name##_of({a, where}, {b, where});                                   \
  }
/// The nearest number of the type to the exact result.
TREADLE_INTEGER(saturating_add, T)
TREADLE_INTEGER(saturating_subtract, T)
/// |a - b| in the unsigned type of the same width, which always holds it.
TREADLE_INTEGER(absolute_difference, lang::Unsigned<T>)
/// Of |a| and |b|. A result that the type cannot hold wraps.
TREADLE_INTEGER(gcd, T)
TREADLE_INTEGER(lcm, T)
#undef TREADLE_INTEGER

}  // namespace treadle
