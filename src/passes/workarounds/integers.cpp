// Keeps integer operations from the optimisations that drivers get wrong.
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/hidden.hpp"

namespace treadle::passes {
namespace {

// NVIDIA's Vulkan driver takes a signed comparison to settle an unsigned one of the same operands, such as the test of
// an index that follows it, so the two never share a bound. It also gets some 64-bit constant bounds wrong.
class BoundHider : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    if (node.op == For) return copy(id, node, {operand(node, 0), bound(node.operands[1]), operand(node, 2)});
    const bool compares = node.op == Less || node.op == LessEqual || node.op == Min || node.op == Max;
    if (!compares || !is_integer(operand(node, 0).type())) return copy(id, node);
    const Value<> first = source.constant(node.operands[0]) ? bound(node.operands[0]) : operand(node, 0);
    copy(id, node, {first, bound(node.operands[1])});
  }

  Value<> bound(ir::Id id) const {
    const DType type = source[id].type;
    const std::optional<Scalar> known = source.constant(id);
    const bool is_miscompiled = is_signed(type) ? known != Scalar(type, 0) : known && known->bits >> 32 != 0;
    return is_miscompiled ? hidden(value(id), 1) : value(id);
  }
};

// NVIDIA's assembler takes an absolute value never to be negative, which that of MIN is. Subtracting from a zero that
// it cannot see keeps it from recognising one.
class NegationHider : public Rewriter {
 public:
  using Rewriter::Rewriter;

  static bool negates(const ir::Function& function, const ir::Node& node) {
    const bool from_zero = node.op == ir::Op::Subtract && function.constant(node.operands[0]) == Scalar(node.type, 0);
    return is_signed(node.type) && (node.op == ir::Op::Negate || node.op == ir::Op::Abs || from_zero);
  }

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!negates(source, node)) return copy(id, node);
    const Value<>& number = value(node.operands.back());
    const Value<> zero = cast(trace().parameter({.origin = ir::Origin::Zero}), bits_type(node.type));
    const Value<> negated = zero - as_bits(number);
    define(id, bitcast(node.op == ir::Op::Abs ? select(number < 0, negated, as_bits(number)) : negated, node.type));
  }
};

// lavapipe takes a negative i32 that it has extended for positive when it compares that with a constant.
class SignExtender : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    const bool extends = node.op == ir::Op::Cast && is_integer(node.type) && size_of(node.type) == 8;
    if (!extends || operand(node, 0).type() != DType::I32) return copy(id, node);
    define(id, bitcast(cast(as_bits(operand(node, 0)) ^ 0x80000000U, DType::U64) - 0x80000000U, node.type));
  }
};

// The lavapipe of Mesa 22.3 reverses the wrong bits of a word of a 64-bit integer that it has shifted left.
class ReversalHider : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::ReverseBits) return copy(id, node);
    copy(id, node, {hidden(operand(node, 0))});
  }
};

}  // namespace

ir::Function hide_bounds(const ir::Function& function) { return BoundHider(function).run(); }

ir::Function hide_negations(ir::Function function) {
  const bool used = function.any_node([&](const ir::Node& node) { return NegationHider::negates(function, node); });
  return used ? NegationHider(function).run() : std::move(function);
}

ir::Function hide_reversals(ir::Function function) {
  const bool used = function.any_node([](const ir::Node& node) { return node.op == ir::Op::ReverseBits; });
  return used ? ReversalHider(function).run() : std::move(function);
}

ir::Function extend_signs_by_arithmetic(const ir::Function& function) { return SignExtender(function).run(); }

}  // namespace treadle::passes
