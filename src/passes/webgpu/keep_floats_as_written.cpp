// Makes float arithmetic on WebGPU give the results that the kernel wrote.
//
// Every operation that rounds and is not relaxed has its result made opaque, so that a driver cannot combine it with
// the next. For example, `(a + b) - a` becomes `opaque(opaque(a + b) - a)`, which no longer folds to `b`. The driver's
// own error in `/` and `sqrt` is a separate matter, which correct_rounding.hpp mends where it can.
#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/webgpu/correct_rounding.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::passes {
namespace {

class FloatKeeper : public Rewriter {
 public:
  FloatKeeper(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!node.rounds() || node.is_relaxed()) return copy(id, node);
    Tuple inputs = operands(node);
    const bool divides = node.op == ir::Op::Divide && !has_exact_reciprocal(node.operands[1]);
    // A driver would multiply by a constant's rounded reciprocal.
    if (divides && source.constant(node.operands[1])) inputs[1] = opaque(inputs[1]);
    Value<> result = opaque(trace().emit(bare(node), inputs));
    // has_shortcuts is what says that multiply_add() is fused. Without that, refining could make the result worse.
    if (target_.has_shortcuts && node.type == DType::F32) {
      if (divides) result = opaque(refine_quotient(inputs[0], inputs[1], result));
      if (node.op == ir::Op::Sqrt) result = opaque(refine_root(inputs[0], result));
    }
    define(id, result);
  }

  bool has_exact_reciprocal(ir::Id divisor) const {
    const std::optional<Scalar> known = source.constant(divisor);
    int exponent = 0;
    return known && std::abs(std::frexp(known->as_double(), &exponent)) == 0.5 && std::abs(exponent) < 126;
  }

  const Target& target_;
};

}  // namespace

ir::Function keep_floats_as_written(const ir::Function& function, const Target& target) {
  return FloatKeeper(function, target).run();
}

}  // namespace treadle::passes
