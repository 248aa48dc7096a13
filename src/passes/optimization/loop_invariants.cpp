#include <algorithm>

#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

/// For each loop, the nodes that move to just before it, in order.
class InvariantFinder {
 public:
  explicit InvariantFinder(const ir::Function& function)
      : moved(function.nodes.size()),
        function_(function),
        depths_(function.nodes.size()),
        closed_(function.nodes.size()) {
    walk(function.body, 0);
    if (!close_crowded_loops()) return;
    moved.assign(moved.size(), {});
    found_work = false;
    walk(function.body, 0);
  }

  std::vector<ir::Block> moved;
  bool found_work = false;

 private:
  /// Each value that a loop then takes from outside holds a register throughout, which on a GPU soon costs more than
  /// the work that is saved. A loop that would take many keeps its own.
  bool close_crowded_loops() {
    constexpr std::ptrdiff_t most_held = 6;
    std::vector<bool> held(function_.nodes.size());
    for (ir::Id id = 0; id < function_.nodes.size(); ++id) {
      for (const ir::Id operand : function_[id].operands) {
        if (depths_[operand] < depths_[id] && !function_[operand].operands.empty()) held[operand] = true;
      }
    }
    for (ir::Id id = 0; id < moved.size(); ++id) {
      closed_[id] = std::ranges::count_if(moved[id], [&](ir::Id invariant) { return held[invariant]; }) > most_held;
    }
    return std::ranges::count(closed_, true) != 0;
  }

  /// `floor` is the depth of the innermost branch around the block, which nothing leaves.
  void walk(const ir::Block& block, std::size_t floor) {
    for (const ir::Id id : block) {
      const ir::Node& node = function_[id];
      depths_[id] = owners_.size() + node.blocks.size();
      // A kernel uses Opaque to decide where its work is done.
      if (ir::is_pure(node.op) && node.op != ir::Op::Opaque) place(id, floor);
      for (const ir::Block& nested : node.blocks) {
        owners_.push_back(id);
        walk(nested, ir::is_loop(node.op) && !closed_[id] ? floor : owners_.size());
        owners_.pop_back();
      }
    }
  }

  void place(ir::Id id, std::size_t floor) {
    std::size_t depth = floor;
    for (const ir::Id operand : function_[id].operands) depth = std::max(depth, depths_[operand]);
    depths_[id] = depth;
    if (depth == owners_.size()) return;
    moved[owners_[depth]].push_back(id);
    found_work |= !function_[id].operands.empty();
  }

  const ir::Function& function_;
  std::vector<std::size_t> depths_;  ///< How many blocks lie around each node, once it has moved.
  std::vector<ir::Id> owners_;
  std::vector<bool> closed_;
};

class Hoister : public Rewriter {
 public:
  Hoister(const ir::Function& function, const std::vector<ir::Block>& moved)
      : Rewriter(function), moved_(moved), done_(function.nodes.size()) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (done_[id]) return;
    for (const ir::Id invariant : moved_[id]) {
      replay(invariant);
      done_[invariant] = true;
    }
    copy(id, node);
  }

  const std::vector<ir::Block>& moved_;
  std::vector<bool> done_;
};

}  // namespace

ir::Function hoist_loop_invariants(ir::Function function) {
  const InvariantFinder invariants(function);
  return invariants.found_work ? Hoister(function, invariants.moved).run() : std::move(function);
}

}  // namespace treadle::passes
