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

bool is_shortcut(const ir::Node& node) {
  return node.op == ir::Op::If && static_cast<ir::Likelihood>(node.immediate) >= ir::Likelihood::Shortcut;
}

class ShortcutLowering : public Rewriter {
 public:
  ShortcutLowering(const ir::Function& function, bool has_shortcuts)
      : Rewriter(function), has_shortcuts_(has_shortcuts) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!is_shortcut(node)) return copy(id, node);
    if (!has_shortcuts_)
      return replay(node.blocks[static_cast<ir::Likelihood>(node.immediate) == ir::Likelihood::Shortcut ? 1 : 0]);
    ir::Node plain = node;
    plain.immediate = 0;
    copy(id, plain);
  }

  bool has_shortcuts_;
};

}  // namespace

ir::Function lower_approximations(ir::Function function, const Target& target) {
  const bool native = target.instructions.approximations;
  const auto without_shortcuts = [&] {
    if (function.any_node(is_shortcut)) function = ShortcutLowering(function, target.has_shortcuts).run();
  };
  without_shortcuts();
  if (native || !function.any_node([](const ir::Node& node) { return ir::is_approximation(node.op); })) return function;
  function = ApproximationLowering(function).run();
  // The accurate forms have shortcuts of their own.
  without_shortcuts();
  return function;
}

}  // namespace treadle::passes
