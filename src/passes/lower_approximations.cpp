#include "lang/math/approximations.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class ApproximationLowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_approximation(node.op)) return copy(id, node);
    define(id, lang::accurate_form(node.op, operands(node)));
  }
};

}  // namespace

ir::Function lower_approximations(ir::Function function, const Target& target) {
  const bool native = target.dialect != Dialect::Ir && target.dialect != Dialect::C;
  if (native || !function.any_node([](const ir::Node& node) { return ir::is_approximation(node.op); })) return function;
  return ApproximationLowering(function).run();
}

}  // namespace treadle::passes
