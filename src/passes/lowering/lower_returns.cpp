#include <deque>
#include <span>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

bool is_return(const ir::Node& node) { return node.op == ir::Op::Return; }

class ReturnLowering : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (is_return(node)) {
      for (Var<bool>& flag : returned_) flag = true;
      if (in_loop_) break_();
      return;
    }
    const ScopedValue nested(in_loop_, in_loop_ || ir::is_loop(node.op));
    copy(id, node);
  }

  void replay(const ir::Block& block) override { replay_rest(block); }

  void replay_rest(std::span<const ir::Id> rest) {
    for (std::size_t k = 0; k < rest.size(); ++k) {
      const ir::Node& node = source[rest[k]];
      const bool may_return = source.contains(rest[k], is_return);
      if (may_return && !in_loop_) returned_.emplace_back(false);
      Rewriter::replay(rest[k]);
      if (!may_return) continue;
      const ScopedValue line(trace().pinned, node.where);
      if (!in_loop_) {
        const Value<> returned = has_returned(node);
        returned_.pop_back();
        if_(!returned, [&] { replay_rest(rest.subspan(k + 1)); });
        return;
      }
      if (ir::is_loop(node.op)) if_(returned_.back(), [] { break_(); });
    }
  }

  // After `if (c) return`, the rest runs under !c, from which bounds checks can be proved.
  Value<> has_returned(const ir::Node& node) const {
    const bool plain = node.op == ir::Op::If && node.blocks[1].empty() && is_return(source[node.blocks[0].back()]);
    return plain ? operand(node, 0) : returned_.back().get();
  }

  /// A flag for each statement around this one. With a single flag, a return that only some threads take would make
  /// an earlier one that all take look divergent.
  std::deque<Var<bool>> returned_;
  bool in_loop_ = false;
};

}  // namespace

ir::Function lower_returns(const ir::Function& function) {
  return function.any_node(is_return) ? ReturnLowering(function).run() : function;
}

}  // namespace treadle::passes
