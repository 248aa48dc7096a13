#include "treadle/lang/operators.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle {
namespace {

Value<> operand_as(Operand operand, DType type, const Where& where) {
  operand.where = where;
  return operand.as(type);
}

DType common_type(const Operand& a, const Operand& b) {
  if (a.is_literal && !b.is_literal) return b.type();
  if (b.is_literal && b.type() != DType::UIndex) return a.type();
  const bool widens = (a.type() == DType::U32 && (b.type() == DType::Index || b.type() == DType::UIndex)) ||
                      (a.type() == DType::Index && b.type() == DType::UIndex);
  return widens ? b.type() : a.type();
}

Value<> arithmetic(ir::Op op, DType type, const Tuple& operands, const Where& where) {
  Trace& trace = Trace::current(where);
  const Value<> result = trace.emit({.op = op, .type = type, .where = where}, operands);
  if (!trace.strict || !trace.node_of(result).rounds()) return result;
  return trace.emit({.op = ir::Op::Opaque, .type = type, .where = where}, {result});
}

// Compares the bits of a float, without its sign, with those of infinity.
Value<bool> compare_with_infinity(const Operand& value, ir::Op op, bool infinity_first) {
  const DType type = bits_type(value.type());
  const Value<> size = bitcast(value, type) & low_bits(bits_of(type) - 1);
  const Scalar infinity(type, Scalar::highest(value.type()).bits);
  return infinity_first ? lang::binary(op, infinity, size, value.where) : lang::binary(op, size, infinity, value.where);
}

}  // namespace

namespace lang {

Value<> unary(ir::Op op, const Operand& a, const Where& where) {
  return arithmetic(op, a.type(), {operand_as(a, a.type(), where)}, where);
}

Value<> binary(ir::Op op, const Operand& a, const Operand& b, const Where& where) {
  const DType type = common_type(a, b);
  const Value<> first = operand_as(a, type, where);
  if (ir::is_shift(op)) {
    const bool convertible = !b.is_literal && is_integer(b.type());
    return arithmetic(op, type, {first, convertible ? cast(b, DType::U32) : operand_as(b, DType::U32, where)}, where);
  }
  return arithmetic(op, ir::is_comparison(op) ? DType::Bool : type, {first, operand_as(b, type, where)}, where);
}

Value<> ternary(ir::Op op, const Operand& a, const Operand& b, const Operand& c, const Where& where) {
  const DType type = op == ir::Op::Select ? common_type(b, c) : a.type();
  const DType first = op == ir::Op::Select ? DType::Bool : type;
  return arithmetic(op, type, {operand_as(a, first, where), operand_as(b, type, where), operand_as(c, type, where)},
                    where);
}

Value<> convert(ir::Op op, const Operand& a, DType type) {
  if (a.is_literal && op == ir::Op::Cast) return Value<>(ir::convert(a.literal, type), a.where);
  const bool leaves_index = op == ir::Op::Cast && is_integer(type) && type != DType::Index;
  const Value<> value = leaves_index ? unsigned_position(a) : a.as(a.type());
  return value.type() == type ? value : arithmetic(op, type, {value}, a.where);
}

Value<> unsigned_position(const Operand& operand) {
  const Value<> value = operand.as(operand.type());
  if (value.type() != DType::Index) return value;
  const Trace& trace = Trace::current(operand.where);
  const ir::Node& node = trace.function[trace.id_of(value, operand.where)];
  return node.op == ir::Op::Position ? trace.value_of(node.operands[0]) : value;
}

Where origin_of(const Operand& operand) {
  const Trace& trace = Trace::current(operand.where);
  const ir::Node& node = trace.function[trace.id_of(operand.value, operand.where)];
  return node.op == ir::Op::Read ? trace.function[node.operands[0]].where : node.where;
}

}  // namespace lang

Tuple select(const Operand& condition, const Tuple& chosen, const Tuple& otherwise) {
  if (chosen.size() != otherwise.size()) {
    ir::reject(condition.where, concat("select: tuples of ", chosen.size(), " and ", otherwise.size(), " values"));
  }
  return make_list(chosen.size(), [&](unsigned k) {
    return lang::ternary(ir::Op::Select, condition, chosen[k], otherwise[k], condition.where);
  });
}

Value<bool> isnan(const Operand& value) {
  return is_float(value.type()) ? compare_with_infinity(value, ir::Op::Less, true) : Value<bool>(false);
}

Value<bool> isinf(const Operand& value) {
  return is_float(value.type()) ? compare_with_infinity(value, ir::Op::Equal, true) : Value<bool>(false);
}

Value<bool> isfinite(const Operand& value) {
  return is_float(value.type()) ? compare_with_infinity(value, ir::Op::Less, false) : Value<bool>(true);
}

Tuple pack_words(const Tuple& values) {
  Tuple words;
  unsigned used = 0;
  for (const Value<>& value : values) {
    const unsigned width = 8 * size_of(value.type());
    const Value<> bits = value.type() == DType::Bool ? value : bitcast(value, bits_type(value.type()));
    const Value<> low = cast(bits, DType::U32);
    if (used == 0) {
      words.push_back(low);
    } else {
      words.back() = words.back() | (low << used);
    }
    if (width == 64) words.push_back(cast(bits >> 32, DType::U32));
    used = (used + width) % 32;
  }
  return words;
}

Tuple unpack_words(const Tuple& words, DType type, std::size_t count) {
  const unsigned width = 8 * size_of(type);
  return make_list(count, [&](unsigned k) {
    const unsigned word = k * width / 32;
    const unsigned shift = k * width % 32;
    Value<> bits = cast(shift == 0 ? words.at(word) : words.at(word) >> shift, bits_type(type));
    if (width == 64) bits = bits | (cast(words.at(word + 1), DType::U64) << 32);
    return type == DType::Bool ? cast(bits, type) : bitcast(bits, type);
  });
}

}  // namespace treadle
