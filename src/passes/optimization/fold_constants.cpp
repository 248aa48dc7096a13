#include "lang/rewriter.hpp"
#include "passes/optimization/identities.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class ConstantFolder : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    const Identities identities;
    identities_ = &identities;
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (ir::info(node.op).kind == ir::OpKind::Arithmetic) {
      if (const auto folded = identities_->fold(node.op, node.type, operands(node))) return define(id, *folded);
    }
    const auto taken = node.op == ir::Op::If ? identities_->constant(operand(node, 0)) : std::nullopt;
    const ScopedValue skip(untaken_, taken ? &node.blocks[taken->bits != 0 ? 1 : 0] : nullptr);
    copy(id, node);
  }

  void replay(const ir::Block& block) override {
    if (&block != untaken_) Rewriter::replay(block);
  }

  const Identities* identities_ = nullptr;
  const ir::Block* untaken_ = nullptr;
};

}  // namespace

ir::Function fold_constants(const ir::Function& function) { return ConstantFolder(function).run(); }

}  // namespace treadle::passes
