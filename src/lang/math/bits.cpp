#include "treadle/lang/bits.hpp"

#include "base/text.hpp"
#include "ir/rules.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lang {
namespace {

DType require_integer(std::string_view name, const Operand& x) {
  if (!is_integer(x.type())) ir::reject(x.where, concat(name, ": is not defined for ", name_of(x.type())));
  return x.type();
}

/// Both operands in their common type.
std::array<Value<>, 2> integer_pair(std::string_view name, const Operand& a, const Operand& b) {
  const bool b_is_position =
      b.type() == DType::UIndex || (b.type() == DType::Index && !b.is_literal && a.type() == DType::U32);
  const DType type = require_integer(name, a.is_literal || b_is_position ? b : a);
  return {a.as(type), b.as(type)};
}

Value<> without_sign(const Operand& x) { return cast(x, is_signed(x.type()) ? bits_type(x.type()) : x.type()); }
Value<> integer_size(const Value<>& x) { return without_sign(abs(x)); }

/// The part of a field that lies within a type. A negative offset or count is past its end.
struct Field {
  Field(std::string_view name, DType type, const Operand& first, const Operand& length)
      : offset(at_most(name, first, bits_of(type))),
        count(minimum(at_most(name, length, bits_of(type)), bits_of(type) - offset)) {}

  static Value<std::uint32_t> at_most(std::string_view name, const Operand& number, unsigned width) {
    require_integer(name, number);
    return cast<std::uint32_t>(minimum(without_sign(number), width));
  }

  Value<std::uint32_t> offset;
  Value<std::uint32_t> count;
};

/// A UIndex has no fixed width, so its fields are those of a u64.
DType field_type(std::string_view name, const Operand& x) {
  return require_integer(name, x) == DType::UIndex ? DType::U64 : x.type();
}

/// A signed sum or difference overflows towards the side that `a` is on.
Value<> signed_limit(const Value<>& a) { return (a >> (bits_of(a.type()) - 1)) ^ Scalar::highest(a.type()); }

// Stein's way, since many devices divide 64-bit integers very slowly.
Value<> common_divisor(const Value<>& a, const Value<>& b) {
  const Value<> first = select(a == 0, b, a);
  Var<> odd(first >> trailing_zeros(first));
  Var<> other(b);
  while_([&] { return other != 0; },
         [&] {
           const Value<> next = other >> trailing_zeros(other);
           other = maximum(odd, next) - minimum(odd, next);
           odd = minimum(odd, next);
         });
  return odd << trailing_zeros(a | b);
}

}  // namespace

// A shift takes its count modulo the width too.
Value<> rotate(const Operand& x, const Operand& count, bool leftward) {
  for (const Operand& operand : {x, count}) require_integer(leftward ? "rotate_left" : "rotate_right", operand);
  const Value<> forth = cast(count, DType::U32);
  const Value<> back = 0 - forth;
  const Value<> bits = without_sign(x);
  return cast((bits << (leftward ? forth : back)) | (bits >> (leftward ? back : forth)), x.type());
}

Value<> extract_bits_of(const Operand& x, const Operand& offset, const Operand& count) {
  const DType type = field_type("extract_bits", x);
  const Field field("extract_bits", type, offset, count);
  const Value<> spare = bits_of(type) - field.count;
  return cast(select(field.count == 0, 0, (cast(x, type) << (spare - field.offset)) >> spare), x.type());
}

Value<> insert_bits_of(const Operand& x, const Operand& field, const Operand& offset, const Operand& count) {
  const DType word = bits_type(field_type("insert_bits", x));
  const Field place("insert_bits", word, offset, count);
  const Value<> ones = Value<>(Scalar::highest(word)) >> (bits_of(word) - place.count);
  const Value<> mask = select(place.count == 0, 0, ones << place.offset);
  return cast((cast(x, word) & ~mask) | ((cast(field.as(x.type()), word) << place.offset) & mask), x.type());
}

Value<> saturating_add_of(const Operand& a, const Operand& b) {
  const auto [x, y] = integer_pair("saturating_add", a, b);
  if (!is_signed(x.type())) return x + minimum(y, ~x);
  const Value<> sum = x + y;
  return select(((sum ^ x) & (sum ^ y)) < 0, signed_limit(x), sum);
}

Value<> saturating_subtract_of(const Operand& a, const Operand& b) {
  const auto [x, y] = integer_pair("saturating_subtract", a, b);
  if (!is_signed(x.type())) return x - minimum(x, y);
  const Value<> difference = x - y;
  return select(((x ^ y) & (difference ^ x)) < 0, signed_limit(x), difference);
}

Value<> absolute_difference_of(const Operand& a, const Operand& b) {
  const auto [x, y] = integer_pair("absolute_difference", a, b);
  return without_sign(maximum(x, y) - minimum(x, y));
}

Value<> gcd_of(const Operand& a, const Operand& b) {
  const auto [x, y] = integer_pair("gcd", a, b);
  return cast(common_divisor(integer_size(x), integer_size(y)), x.type());
}

Value<> lcm_of(const Operand& a, const Operand& b) {
  const auto [x, y] = integer_pair("lcm", a, b);
  return cast(integer_size(x) / common_divisor(integer_size(x), integer_size(y)) * integer_size(y), x.type());
}

}  // namespace treadle::lang
