#include "treadle/lang/value.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {
namespace {

/// The most that a sum, difference or product of small constants, thread numbers and counters can be from 0.
std::optional<std::uint64_t> small_magnitude(const ir::Function& code, ir::Id id, bool& subtracts, unsigned depth) {
  using enum ir::Op;
  constexpr std::uint64_t largest = (1U << 31) - 1;
  constexpr unsigned deepest = 6;
  const ir::Node& node = code[id];
  if (node.op == Constant) return node.immediate <= largest ? std::optional(node.immediate) : std::nullopt;
  if (node.op == LocalIndex) return code.workgroup_size;
  if (depth == deepest) return {};
  if (node.op == For)
    return code.constant(node.operands[1]) ? small_magnitude(code, node.operands[1], subtracts, depth + 1)
                                           : std::nullopt;
  if (node.op != Add && node.op != Subtract && node.op != Multiply) return {};
  subtracts |= node.op == Subtract;
  const auto a = small_magnitude(code, node.operands[0], subtracts, depth + 1);
  const auto b = small_magnitude(code, node.operands[1], subtracts, depth + 1);
  if (!a || !b) return {};
  const std::uint64_t most = node.op == Multiply ? *a * *b : *a + *b;
  return most <= largest ? std::optional(most) : std::nullopt;
}

/// Whether a u32 is a difference such as `k - 1` of a counter. If that wraps, its author meant a negative offset.
bool is_small_difference(const Operand& word) {
  const Trace& trace = Trace::current(word.where);
  bool subtracts = false;
  return small_magnitude(trace.function, trace.id_of(word.value, word.where), subtracts, 0) && subtracts;
}

}  // namespace

Value<Any>::Value(Scalar constant, const Where& where)
    : Value(Trace::current(where).emit(
          {.op = ir::Op::Constant, .type = constant.type, .immediate = constant.bits, .where = where})) {}

std::uint32_t Value<Any>::checked_assignment(const Value& other) const {
  Trace* trace = Trace::newest();
  return trace == nullptr ? other.branch_assignment_ : trace->check_assignment(*this, other);
}

Value<> Operand::as(DType wanted) const {
  if (is_literal) {
    if (const auto adapted = literal.adapted(wanted)) return Value<>(*adapted, where);
    ir::reject(where, concat("the literal ", literal.text(), " is not a value of ", name_of(wanted)));
  }
  if (value.type() == wanted || value.empty()) return value;
  if (value.type() == DType::UIndex && wanted == DType::Index) {
    return Trace::current(where).emit({.op = ir::Op::Position, .type = wanted, .where = where}, {value});
  }
  if (value.type() == DType::U32 && wanted == DType::Index && is_small_difference(*this)) {
    return cast({cast(*this, DType::I32), where}, wanted);
  }
  const bool wants_position = wanted == DType::Index || wanted == DType::UIndex;
  if (wants_position && (value.type() == DType::U32 || value.type() == DType::Index)) return cast(*this, wanted);
  ir::reject(where, concat("expected ", name_of(wanted), " but got ", name_of(value.type()),
                           wanted == DType::Bool ? "; compare it with 0" : "; convert it with cast()"));
}

Tuple constants(const std::vector<Scalar>& numbers, const Where& where) {
  return map_list(numbers, [&](Scalar number) { return Value<>(number, where); });
}

std::vector<DType> types_of(const Tuple& values) {
  return map_list(values, [](const Value<>& value) { return value.type(); });
}

}  // namespace treadle
