#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::passes {
namespace {

/// A refinement gives NaN or loses the sign where the estimate is infinite or zero, and there the estimate is exact.
Value<> refined_if_ordinary(const Value<>& refined, const Value<>& estimate) {
  const Value<> magnitude = bitcast<std::uint32_t>(refined) & 0x7fffffffU;
  return select(magnitude - 1 < Scalar::highest(DType::F32).bits - 1, refined, estimate);
}

// WGSL allows both of these to be a few ULP off, so that 6 / 3 may be less than 2. One Newton step on the exact
// residual, which takes a fused multiply-add, makes them the nearest float.
Value<> refine_quotient(const Value<>& a, const Value<>& b, const Value<>& estimate) {
  const Value<> residual = opaque(multiply_add(-estimate, b, a));
  return refined_if_ordinary(multiply_add(residual, fast::divide(1, b), estimate), estimate);
}

Value<> refine_root(const Value<>& a, const Value<>& estimate) {
  const Value<> residual = opaque(multiply_add(-estimate, estimate, a));
  return refined_if_ordinary(multiply_add(residual, opaque(fast::rsqrt(a) * 0.5), estimate), estimate);
}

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
