#include "lang/rewriter.hpp"
#include "passes/legalization/bits.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class SpecialValueKeeper : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    const bool on_floats = ir::is_pure(node.op) && !node.operands.empty() && is_float(operand(node, 0).type());
    if (on_floats && ir::is_comparison(node.op)) return define(id, compared(node));
    if (!on_floats || (node.op != ir::Op::Negate && node.op != ir::Op::Abs)) return copy(id, node);
    const Value<> bits = as_bits(operand(node, 0));
    const std::uint64_t sign = sign_bit(node.type);
    define(id, bitcast(node.op == ir::Op::Negate ? bits ^ sign : bits & (sign - 1), node.type));
  }

  Value<> compared(const ir::Node& node) const {
    const Value<>& a = operand(node, 0);
    const Value<>& b = operand(node, 1);
    if (node.op == ir::Op::Less && source[node.operands[0]].op == ir::Op::Abs) {
      // Sizes order as their bits do, with NaN last, which saves the test for it.
      const auto limit = source.constant(node.operands[1]);
      if (limit && limit->as_double() > 0) return as_bits(a) < limit->bits;
    }
    const bool differs = node.op == ir::Op::NotEqual;
    const Value<> holds = lang::binary(differs ? ir::Op::Equal : node.op, a, b, node.where) && !isnan(a) && !isnan(b);
    return differs ? !holds : holds;
  }
};

}  // namespace

ir::Function keep_special_floats(const ir::Function& function) { return SpecialValueKeeper(function).run(); }

}  // namespace treadle::passes
