#include <unordered_map>

#include "lang/rewriter.hpp"
#include "passes/optimization/identities.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class Simplifier : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite_function() override {
    Identities identities;
    identities_ = &identities;
    replay_reachable(source.body);
  }

  // A nested block: what it learns of variables ends with it.
  void replay(const ir::Block& block) override {
    const std::size_t mark = history_.size();
    replay_reachable(block);
    for (; history_.size() > mark; history_.pop_back()) known_[history_.back().first] = history_.back().second;
    jumped_ = false;
  }

  void replay_reachable(const ir::Block& block) {
    for (std::size_t k = 0; k < block.size() && !jumped_; ++k) Rewriter::replay(block[k]);
  }

  void remember(ir::Id variable, const Value<>& value) {
    history_.emplace_back(variable, known_[variable]);
    known_[variable] = value;
  }

  void forget_writes_in(ir::Id id) {
    source.contains(id, [&](const ir::Node& node) {
      if (node.op == ir::Op::Write) remember(node.operands[0], {});
      return false;
    });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (ir::info(node.op).kind == ir::OpKind::Arithmetic) {
      return define(id, identities_->emit(node.op, node.type, operands(node)));
    }
    if (!node.blocks.empty()) return rewrite_control(id, node);
    if (node.op == ir::Op::Read && !known_[node.operands[0]].empty()) return define(id, known_[node.operands[0]]);
    copy(id, node);
    if (node.op == ir::Op::Variable) remember(id, operand(node, 0));
    if (node.op == ir::Op::Write) remember(node.operands[0], operand(node, 1));
    if (node.op == ir::Op::Read) remember(node.operands[0], value(id));
    jumped_ = ir::is_jump(node.op);
  }

  void rewrite_control(ir::Id id, const ir::Node& node) {
    if (node.op == ir::Op::If) {
      if (const auto taken = identities_->constant(operand(node, 0))) {
        return replay_reachable(node.blocks[taken->bits != 0 ? 0 : 1]);
      }
      copy(id, node);
      return forget_writes_in(id);
    }
    if (node.op == ir::Op::For) {
      const Value<> starts = identities_->emit(ir::Op::Less, DType::Bool, {operand(node, 0), operand(node, 1)});
      if (identities_->constant(starts) == Scalar(false)) return;
    }
    forget_writes_in(id);
    copy(id, node);
  }

  Identities* identities_ = nullptr;
  std::unordered_map<ir::Id, Value<>> known_;  ///< Each variable's present value, or an empty one.
  std::vector<std::pair<ir::Id, Value<>>> history_;
  bool jumped_ = false;
};

}  // namespace

ir::Function simplify(const ir::Function& function) { return Simplifier(function).run(); }

}  // namespace treadle::passes
