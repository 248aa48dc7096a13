#include "passes/optimization/identities.hpp"

#include "ir/evaluate.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {
namespace {

using enum ir::Op;

Value<> number(DType type, std::uint64_t bits) { return Value<>(Scalar(type, bits)); }
bool same(const Value<>& a, const Value<>& b) { return Trace::position_of(a) == Trace::position_of(b); }

}  // namespace

Value<> Identities::emit(ir::Op op, DType type, Tuple operands) {
  if (ir::info(op).commutes && constant(operands[0])) std::swap(operands[0], operands[1]);
  Result result = fold(op, type, operands);
  if (result) return *result;

  const bool exact = !is_float(operands[0].type());
  if (op == Cast || op == Bitcast) result = of_conversion(op, type, operands[0]);
  if (op == Not) result = of_not(operands[0]);
  if (op == Opaque && !exact && made_by(operands[0], Opaque)) result = operands[0];
  if (op == Select) result = of_select(operands);
  if (exact && ir::is_comparison(op)) result = of_comparison(op, operands[0], operands[1]);
  if (exact && !ir::is_comparison(op) && operands.size() == 2) {
    if (const auto known = constant(operands[1])) result = with_constant(op, operands[0], *known);
  }
  if (result) return *result;

  const Value<> emitted = trace_.emit({.op = op, .type = type}, operands);
  return op != Opaque && most(emitted) == 0 ? number(type, 0) : emitted;
}

Identities::Result Identities::made_by(const Value<>& value, ir::Op op, std::size_t k) const {
  const ir::Node& node = trace_.node_of(value);
  return node.op == op ? Result(trace_.value_of(node.operands[k])) : std::nullopt;
}

Identities::Result Identities::fold(ir::Op op, DType type, const Tuple& operands) const {
  if (op == Opaque) return std::nullopt;
  std::array<std::uint64_t, 3> bits{};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto known = constant(operands[k]);
    if (!known) return std::nullopt;
    bits.at(k) = known->bits;
  }
  std::uint64_t result = 0;
  ir::evaluate(op, operands[0].type(), type, {bits.data(), &bits[1], &bits[2]}, {&result, 1});
  return number(type, result);
}

Identities::Result Identities::of_conversion(ir::Op op, DType type, const Value<>& a) {
  if (a.type() == type) return a;
  const Result inner = made_by(a, op);
  if (!inner) return std::nullopt;
  if (op == Bitcast) return emit(op, type, {*inner});
  const bool kept_value =
      is_unsigned(inner->type()) && is_unsigned(a.type()) && most(*inner) <= low_bits(bits_of(a.type()));
  const bool only_truncates =
      is_integer(inner->type()) && is_integer(a.type()) && is_integer(type) && size_of(type) <= size_of(a.type());
  return kept_value || only_truncates ? Result(emit(op, type, {*inner})) : std::nullopt;
}

Identities::Result Identities::of_not(const Value<>& a) {
  if (const Result inner = made_by(a, Not)) return inner;
  for (const auto& [op, opposite] :
       {std::pair(Less, LessEqual), {LessEqual, Less}, {Equal, NotEqual}, {NotEqual, Equal}}) {
    const Result left = made_by(a, op, 0);
    const Result right = made_by(a, op, 1);
    if (left && right && !is_float(left->type())) return emit(opposite, DType::Bool, {*right, *left});
  }
  return std::nullopt;
}

Identities::Result Identities::of_select(const Tuple& operands) const {
  if (const auto known = constant(operands[0])) return operands[known->bits != 0 ? 1 : 2];
  const bool same_constant = constant(operands[1]) && constant(operands[1]) == constant(operands[2]);
  return same_constant || same(operands[1], operands[2]) ? Result(operands[1]) : std::nullopt;
}

Identities::Result Identities::of_comparison(ir::Op op, const Value<>& a, const Value<>& b) {
  if (same(a, b)) return Value<>(op == Equal || op == LessEqual);
  if (is_signed(a.type())) return std::nullopt;
  const std::uint64_t least_a = constant(a).value_or(Scalar()).bits;
  const std::uint64_t least_b = constant(b).value_or(Scalar()).bits;
  if (most(a) < least_b) return Value<>(op != Equal);
  if (most(b) < least_a) return Value<>(op == NotEqual);
  if (op == LessEqual && most(a) <= least_b) return Value<>(true);
  if (op == Less && most(b) <= least_a) return Value<>(false);
  return std::nullopt;
}

Identities::Result Identities::with_constant(ir::Op op, const Value<>& a, Scalar b) {
  const DType type = a.type();
  const bool zero = (ir::is_shift(op) ? b.bits % bits_of(type) : b.bits) == 0;
  if (zero && (op == Add || op == Subtract || op == Or || op == Xor || ir::is_shift(op))) return a;
  if (zero && (op == Multiply || op == And || op == Divide || op == Remainder)) return number(type, 0);
  if (b.bits == 1 && (op == Multiply || op == Divide)) return a;
  const std::uint64_t possible = low_bits(std::bit_width(most(a)));
  if ((possible & ~b.bits) == 0 && (op == And || op == Or)) return op == And ? a : Value<>(b);
  if (op == Add || op == And || op == Multiply) {
    const Result rest = made_by(a, op, 0);
    const Result inner = made_by(a, op, 1);
    if (rest && inner && constant(*inner)) return emit(op, type, {*rest, emit(op, type, {*inner, Value<>(b)})});
  }
  return is_unsigned(type) ? unsigned_with_constant(op, a, b.bits) : std::nullopt;
}

Identities::Result Identities::unsigned_with_constant(ir::Op op, const Value<>& a, std::uint64_t b) {
  const DType type = a.type();
  if ((op == Min && most(a) <= b) || (op == Remainder && most(a) < b)) return a;
  if (!std::has_single_bit(b)) return std::nullopt;
  if (op == Remainder) return emit(And, type, {a, number(type, b - 1)});
  if (op != Divide) return std::nullopt;
  return emit(ShiftRight, type, {a, number(DType::U32, std::countr_zero(b))});
}

}  // namespace treadle::passes
