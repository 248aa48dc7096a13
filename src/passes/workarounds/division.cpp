// Vulkan and WGSL allow `/` and `sqrt` to be a few ULP off, so that 6 / 3 may be less than 2. One Newton step on the
// residual makes the driver's estimate the nearest float. The residual is exact only if multiply_add() is fused, which
// neither promises: without Target::has_shortcuts the kernel tries it, and keeps the estimate if it is not.
#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/division.hpp"
#include "passes/workarounds/hidden.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::passes {
namespace {

bool is_approximate(const ir::Node& node, const Quirks& quirks) {
  if (node.op != ir::Op::Divide && node.op != ir::Op::Sqrt) return false;
  return node.type == DType::F64 ? quirks.approximates_f64_division
                                 : node.type == DType::F32 && quirks.approximates_division;
}

/// The exponent of the largest power of two whose reciprocal is a normal number.
int largest_exponent(DType type) { return type == DType::F32 ? 126 : 1022; }

Scalar power_of_two(int exponent, DType type) { return Scalar(std::ldexp(1.0, exponent)).adapted(type).value(); }

class QuotientRefiner : public Rewriter {
 public:
  QuotientRefiner(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    copy(id, node);
    if (!is_approximate(node, target_.quirks) || node.is_relaxed()) return;
    const bool divides = node.op == ir::Op::Divide;
    if (divides && has_exact_reciprocal(source, node.operands[1])) return;
    const Value<>& a = operand(node, 0);
    const Value<> estimate = opaque(value(id));
    const Value<> refined = divides ? refined_quotient(a, operand(node, 1), estimate) : refined_root(a, estimate);
    // A refinement gives NaN or loses the sign where the estimate is infinite or zero, and there the estimate is exact.
    const Value<> size = as_bits(refined) & (sign_bit(node.type) - 1);
    const Value<> is_ordinary = size - 1 < Scalar::highest(node.type).bits - 1;
    define(id, select(target_.has_shortcuts ? is_ordinary : is_ordinary && is_fused(node.type), refined, estimate));
  }

  static Value<> refined_quotient(const Value<>& a, const Value<>& b, const Value<>& estimate) {
    const Value<> residual = opaque(multiply_add(-estimate, b, a));
    return multiply_add(residual, a.type() == DType::F32 ? Value<>(fast::divide(1, b)) : 1 / b, estimate);
  }

  static Value<> refined_root(const Value<>& a, const Value<>& estimate) {
    const Value<> residual = opaque(multiply_add(-estimate, estimate, a));
    const Value<> slope = a.type() == DType::F32 ? Value<>(fast::rsqrt(a) * 0.5) : 0.5 / estimate;
    return multiply_add(residual, opaque(slope), estimate);
  }

  // (1 + e)^2 - (1 + 2e) is e^2, unless the square is rounded first.
  static Value<> is_fused(DType type) {
    const double small = type == DType::F32 ? 0x1p-13 : 0x1p-28;
    const Value<> factor = hidden(cast(1 + small, type));
    return multiply_add(factor, factor, cast(-1 - 2 * small, type)) > 0;
  }

  const Target& target_;
};

// Drivers multiply by the reciprocal, which is 0 for a very large divisor and infinite for a subnormal one.
class DivisorScaler : public Rewriter {
 public:
  DivisorScaler(const ir::Function& function, const Quirks& quirks) : Rewriter(function), quirks_(quirks) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Divide || !is_approximate(node, quirks_)) return copy(id, node);
    const Scalar largest = power_of_two(largest_exponent(node.type), node.type);
    const Scalar least = power_of_two(-largest_exponent(node.type), node.type);
    if (const auto known = source.constant(node.operands[1])) {
      const double size = std::abs(known->as_double());
      if (size <= largest.as_double() && (size >= least.as_double() || quirks_.flushes_subnormals))
        return copy(id, node);
    }
    const Value<> size = as_bits(operand(node, 1)) & (sign_bit(node.type) - 1);
    Value<> scale = select(size > largest.bits, cast(0.25, node.type), 1);
    if (!quirks_.flushes_subnormals) scale = select(size < least.bits, cast(0x1p64, node.type), scale);
    const auto scaled = [&](std::uint32_t k) {
      const Value<> product = operand(node, k) * scale;
      return quirks_.folds_floats ? hidden(product, k) : product;
    };
    copy(id, node, {scaled(0), scaled(1)});
  }

  const Quirks& quirks_;
};

bool any_approximate(const ir::Function& function, const Quirks& quirks) {
  return function.any_node([&](const ir::Node& node) { return is_approximate(node, quirks); });
}

}  // namespace

bool has_exact_reciprocal(const ir::Function& function, ir::Id divisor) {
  const std::optional<Scalar> known = function.constant(divisor);
  int exponent = 0;
  return known && std::abs(std::frexp(known->as_double(), &exponent)) == 0.5 && std::abs(exponent) < 126;
}

ir::Function refine_quotients(ir::Function function, const Target& target) {
  // A driver that rearranges floats could also split the step's multiply_add() and not the trial's.
  const bool can_refine = target.has_shortcuts || !target.quirks.rearranges_floats;
  if (!can_refine || !any_approximate(function, target.quirks)) return function;
  return QuotientRefiner(function, target).run();
}

ir::Function scale_divisors(ir::Function function, const Target& target) {
  return any_approximate(function, target.quirks) ? DivisorScaler(function, target.quirks).run() : std::move(function);
}

}  // namespace treadle::passes
