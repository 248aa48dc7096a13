#include "passes/optimization/needed_nodes.hpp"

#include <utility>

namespace treadle::passes {
namespace {

bool is_unchecked_local_store(const ir::Function& function, const ir::Node& node) {
  return node.op == ir::Op::Store && node.bounds == Bounds::Unchecked &&
         function.memory_of(node).space == ir::Space::Local;
}

}  // namespace

std::vector<bool> needed_nodes(const ir::Function& function, bool (*is_wanted)(ir::Op)) {
  constexpr ir::Id none = ~0U;
  const std::size_t count = function.nodes.size();
  std::vector<ir::Id> parents(count, none);
  // Each variable heads a chain of its writes, which matter once it is read, and each loop a chain of its jumps.
  std::vector<ir::Id> next_in_chain(count, none);
  // Likewise the unchecked stores to a Local array matter once it is loaded from.
  std::vector<ir::Id> last_stores(function.memories.size(), none);
  std::vector<ir::Id> pending = function.results;
  for (ir::Id id = 0; id < count; ++id) {
    const ir::Node& node = function[id];
    for (const ir::Block& block : node.blocks) {
      for (const ir::Id inner : block) parents[inner] = id;
    }
    ir::Id head = node.op == ir::Op::Write ? node.operands[0] : none;
    if (ir::is_jump(node.op)) {
      for (head = parents[id]; head != none && !ir::is_loop(function[head].op);) head = parents[head];
    }
    if (head != none) next_in_chain[id] = std::exchange(next_in_chain[head], id);
    if (is_unchecked_local_store(function, node)) {
      next_in_chain[id] = std::exchange(last_stores[node.immediate], id);
    } else if (is_wanted(node.op)) {
      pending.push_back(id);
    }
  }

  std::vector<bool> needed(count);
  while (!pending.empty()) {
    const ir::Id id = pending.back();
    pending.pop_back();
    if (id == none || needed[id]) continue;
    needed[id] = true;
    pending.insert(pending.end(), function[id].operands.begin(), function[id].operands.end());
    pending.insert(pending.end(), {parents[id], next_in_chain[id]});
    if (ir::is_access(function[id].op)) pending.push_back(last_stores[function[id].immediate]);
  }
  return needed;
}

}  // namespace treadle::passes
