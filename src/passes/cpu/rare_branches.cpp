#include <algorithm>
#include <map>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

bool is_rare(const ir::Node& node) {
  return node.op == ir::Op::If && static_cast<ir::Likelihood>(node.immediate) == ir::Likelihood::Rare;
}

/// Decides whether a loop may be rehearsed: run without its stores and its rare branches, to learn their conditions.
class RehearsalCheck {
 public:
  RehearsalCheck(const ir::Function& function, ir::Id loop) : function_(function), loop_(loop) {
    function.contains(loop, [&](const ir::Node& node) {
      end_ = static_cast<ir::Id>(&node - function.nodes.data()) + 1;
      return false;
    });
    doubtful_.resize(end_);
  }

  bool passes() {
    if (!function_.contains(loop_, is_rare)) return false;
    // A variable carries doubt back to the start of the next turn.
    for (std::ptrdiff_t known = -1; known != std::ranges::count(doubtful_, true);) {
      known = std::ranges::count(doubtful_, true);
      spread_doubt(function_[loop_].blocks[0], false);
    }
    for (ir::Id id = loop_ + 1; id < end_; ++id) {
      const ir::Node& node = function_[id];
      if (ir::is_loop(node.op) || ir::is_jump(node.op) || ir::is_atomic(node.op)) return false;
      if (node.op == ir::Op::Load && !can_rehearse_load(id)) return false;
    }
    return true;
  }

 private:
  /// Marks what may come out wrong once a rare branch has been skipped. Loads within one are never rehearsed.
  void spread_doubt(const ir::Block& block, bool under_doubt, bool skipped = false) {
    for (const ir::Id id : block) {
      const ir::Node& node = function_[id];
      const bool doubtful = under_doubt || std::ranges::any_of(node.operands, [&](ir::Id k) { return doubtful_[k]; });
      if (doubtful && (!skipped || node.op != ir::Op::Load)) doubtful_[id] = true;
      if (doubtful && node.op == ir::Op::Write) doubtful_[node.operands[0]] = true;
      for (std::size_t k = 0; k < node.blocks.size(); ++k) {
        spread_doubt(node.blocks[k], doubtful || is_rare(node), skipped || (is_rare(node) && k == 0));
      }
    }
  }

  /// It must stay in range, and must not miss a store.
  bool can_rehearse_load(ir::Id id) const {
    if (doubtful_[id]) return false;
    const ir::Node& load = function_[id];
    for (ir::Id other = loop_ + 1; other < end_; ++other) {
      const ir::Node& store = function_[other];
      if (store.op != ir::Op::Store) continue;
      if (store.immediate != load.immediate) {
        if (is_aliased(load) && is_aliased(store)) return false;
      } else if (other < id || store.operands[0] != load.operands[0] || !differs_each_turn(load.operands[0])) {
        return false;
      }
    }
    return true;
  }

  bool is_aliased(const ir::Node& access) const {
    return function_.memory_of(access).space == ir::Space::Buffer && function_.memory_of(access).aliased;
  }

  bool differs_each_turn(ir::Id index) const {
    if (index == loop_) return true;
    const ir::Node& node = function_[index];
    if (node.op != ir::Op::Add) return false;
    const auto is_fixed = [&](ir::Id id) { return id < loop_ || function_.constant(id); };
    return (is_fixed(node.operands[0]) && differs_each_turn(node.operands[1])) ||
           (is_fixed(node.operands[1]) && differs_each_turn(node.operands[0]));
  }

  const ir::Function& function_;
  ir::Id loop_;
  ir::Id end_ = 0;  ///< The loop's nodes lie between `loop_` and this.
  std::vector<bool> doubtful_;
};

class RareBranchSplitter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == ir::Op::For && RehearsalCheck(source, id).passes()) return split(id, node);
    if (taken_ != nullptr && node.op == ir::Op::Store) return;
    if (!skips_ || !is_rare(node)) return copy(id, node);
    if (taken_ != nullptr) *taken_ |= cast<std::uint32_t>(operand(node, 0));
    replay(node.blocks[1]);
  }

  void split(ir::Id id, const ir::Node& loop) {
    if_(rehearse(id, loop), [&] { copy(id, loop); }).else_([&] {
      const ScopedValue skipping(skips_, true);
      copy(id, loop);
    });
  }

  /// Whether any turn takes a rare branch. The outer variables that the loop writes have stand-ins meanwhile.
  Value<bool> rehearse(ir::Id id, const ir::Node& loop) {
    std::map<ir::Id, Value<>> outer;
    source.contains(id, [&](const ir::Node& node) {
      if (node.op == ir::Op::Write && node.operands[0] < id) outer.emplace(node.operands[0], operand(node, 0));
      return false;
    });
    for (const auto& [variable, slot] : outer) {
      define(variable, lang::declare_variable(lang::read_variable(slot, loop.where), loop.where));
    }
    Var<std::uint32_t> taken(0U);
    const ScopedValue skipping(skips_, true);
    const ScopedValue noting(taken_, &taken);
    copy(id, loop);
    for (const auto& [variable, slot] : outer) define(variable, slot);
    return taken != 0;
  }

  bool skips_ = false;
  Var<std::uint32_t>* taken_ = nullptr;  ///< Set during a rehearsal.
};

}  // namespace

ir::Function split_rare_branches(const ir::Function& function) {
  return function.any_node(is_rare) ? RareBranchSplitter(function).run() : function;
}

}  // namespace treadle::passes
