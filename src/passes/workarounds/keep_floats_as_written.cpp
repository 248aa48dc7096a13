// Every operation that rounds and is not relaxed has its result made opaque, so that a driver cannot combine it with
// the next. For example, `(a + b) - a` becomes `opaque(opaque(a + b) - a)`, which no longer folds to `b`.
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/workarounds/division.hpp"

namespace treadle::passes {
namespace {

class FloatKeeper : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!node.rounds() || node.is_relaxed()) return copy(id, node);
    Tuple inputs = operands(node);
    // A driver would multiply by a constant's rounded reciprocal.
    if (node.op == ir::Op::Divide && source.constant(node.operands[1]) &&
        !has_exact_reciprocal(source, node.operands[1])) {
      inputs[1] = opaque(inputs[1]);
    }
    define(id, opaque(trace().emit(bare(node), inputs)));
  }
};

}  // namespace

ir::Function keep_floats_as_written(const ir::Function& function) { return FloatKeeper(function).run(); }

}  // namespace treadle::passes
