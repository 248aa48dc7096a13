#include <utility>

#include "passes/optimization/needed_nodes.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

constexpr ir::Id no_node = ~0U;

bool has_effect(ir::Op op) {
  using enum ir::Op;
  return ir::writes_memory(op) || ir::is_jump(op) || op == Barrier || op == UniformLoad || ir::has_message(op) ||
         op == CommitCopies || op == WaitForCopies || op == CommitStage || op == TakeStage || op == AsyncFence;
}

/// Keeps the marked entries, and gives each one's new position.
template <class T>
std::vector<ir::Id> compact(std::vector<T>& list, const std::vector<bool>& keep) {
  std::vector<ir::Id> positions(list.size(), no_node);
  ir::Id kept = 0;
  for (ir::Id k = 0; k < list.size(); ++k) {
    if (!keep[k]) continue;
    if (kept != k) list[kept] = std::move(list[k]);
    positions[k] = kept++;
  }
  list.resize(kept);
  return positions;
}

template <class T, class Refers>
void drop_unused(std::vector<T>& declarations, std::vector<ir::Node>& nodes, const Refers& refers) {
  std::vector<bool> used(declarations.size());
  for (const ir::Node& node : nodes) {
    if (refers(node.op)) used[node.immediate] = true;
  }
  const std::vector<ir::Id> positions = compact(declarations, used);
  for (ir::Node& node : nodes) {
    if (refers(node.op)) node.immediate = positions[node.immediate];
  }
}

}  // namespace

void remove_dead_code(ir::Function& function) {
  const std::vector<ir::Id> positions = compact(function.nodes, needed_nodes(function, has_effect));
  const auto renumber = [&](std::vector<ir::Id>& ids) {
    for (ir::Id& id : ids) id = positions[id];
    std::erase(ids, no_node);
  };
  renumber(function.body);
  renumber(function.results);
  for (ir::Node& node : function.nodes) {
    renumber(node.operands);
    for (ir::Block& block : node.blocks) renumber(block);
  }
  drop_unused(function.memories, function.nodes, [](ir::Op op) { return ir::is_access(op) || op == ir::Op::Size; });
  drop_unused(function.parameters, function.nodes, [](ir::Op op) { return op == ir::Op::Parameter; });
}

}  // namespace treadle::passes
