#include <algorithm>
#include <cmath>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/hidden.hpp"

namespace treadle::passes {
namespace {

class FoldPreventer : public Rewriter {
 public:
  FoldPreventer(const ir::Function& function, const Quirks& quirks)
      : Rewriter(function), uses_(ir::memory_uses(function)), strict_(function.nodes.size()) {
    for (std::size_t id = 0; id < function.nodes.size(); ++id) {
      const ir::Node& node = function.nodes[id];
      if (node.op == ir::Op::Opaque) strict_[node.operands[0]] = true;
      // Otherwise keep_floats_as_written() has made each such result opaque.
      if (!quirks.rearranges_floats && node.rounds() && !node.is_relaxed()) strict_[id] = true;
    }
  }

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    using enum ir::Op;
    if (node.op == Opaque)
      return define(id, source[node.operands[0]].op == Opaque ? operand(node, 0) : hidden(operand(node, 0)));
    // lavapipe 22.3 drops a cast from f64 and then aborts on the atomic that takes it, unless integer work comes
    // between.
    if (ir::is_atomic(node.op) && !ir::is_store(node.op) && node.type == DType::U64) {
      Tuple given = operands(node);
      for (std::size_t k = 1; k < given.size(); ++k) {
        if (source[node.operands[k]].op != Constant) given[k] = hidden(given[k]);
      }
      return copy(id, node, given);
    }
    if (!is_float(node.type)) return copy(id, node);
    if (node.op == Constant) return define(id, float_constant(*source.constant(id)));
    const bool may_fold = (node.op >= Add && node.op <= Divide) || node.op == MultiplyAdd;
    may_fold ? copy(id, node, shown_operands(id, node)) : copy(id, node);
  }

  // WGSL has no infinite or NaN constants, and drivers lose the sign of a zero.
  static Value<> float_constant(Scalar number) {
    const bool ordinary = std::isfinite(number.as_double()) && number.bits != sign_bit(number.type);
    if (ordinary) return Value<>(number);
    return bitcast(hidden(Value<>(Scalar(bits_type(number.type), number.bits))), number.type);
  }

  /// Whether no driver can know the value while it compiles.
  bool is_hidden(ir::Id id) const {
    using enum ir::Op;
    const ir::Node& node = source[id];
    if (node.op == Abs || node.op == Negate || node.op == Bitcast || node.op == Extract) {
      return is_hidden(node.operands[0]);
    }
    if (node.op == Load) return source.memory_of(node).space == ir::Space::Buffer && !uses_[node.immediate].written;
    return node.op == Opaque || node.op == Parameter;
  }

  // Drivers take x * 0, x - x and x / x for constants, which NaN and infinity prove wrong. They may see a zero or a
  // repeat where this pass does not, so an operation whose result must be as written shows them neither.
  Tuple shown_operands(ir::Id id, const ir::Node& node) const {
    using enum ir::Op;
    const bool scales = node.op != Add && node.op != Subtract;
    const auto is_negated = [&](ir::Id id) { return source[id].op == Negate; };
    const bool cancels =
        node.op == Subtract || node.op == Divide || (node.op == Add && std::ranges::any_of(node.operands, is_negated));
    // lavapipe leaves a quotient undefined once it sees a divisor of 0. scale_divisors() hides an unknown f32 one.
    const bool is_guarded = strict_[id] || (node.op == Divide && node.type == DType::F64);
    Tuple shown = operands(node);
    for (std::size_t k = 0; k < 2; ++k) {
      const auto known = source.constant(node.operands[k]);
      const bool may_be_zero = is_guarded && scales && !is_hidden(node.operands[k]);
      if (k == 1 && cancels && !known && (is_guarded || node.operands[0] == node.operands[1])) {
        shown[k] = hidden(shown[k], 1);
      } else if (known ? known->bits == 0 : may_be_zero) {
        shown[k] = hidden(shown[k], k);
      }
    }
    return shown;
  }

  std::vector<ir::MemoryUse> uses_;
  std::vector<bool> strict_;  ///< Whether a node's result must be as written.
};

}  // namespace

ir::Function prevent_float_folding(const ir::Function& function, const Target& target) {
  return FoldPreventer(function, target.quirks).run();
}

}  // namespace treadle::passes
