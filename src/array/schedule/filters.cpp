#include <algorithm>
#include <unordered_set>

#include "array/schedule/fusion.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

bool is_uniform(const Node& node) {
  return node.is_single() || (node.kind == Kind::View && node.layout().is_one_item() && node.size > 1);
}

/// Collects the selections behind a counted node. Gives false if it reads anything else item by item.
bool find_selections(Node& node, const Node* count, const Readiness& ready, std::unordered_set<const Node*>& seen,
                     std::vector<Node*>& found) {
  if (is_uniform(node) || !seen.insert(&node).second) return true;
  if (ready(node) || node.count.get() != count) return false;
  if (node.kind == Kind::Selected) {
    found.push_back(&node);
    return true;
  }
  if (node.kind == Kind::Gather) return find_selections(*node.operands[1], count, ready, seen, found);
  if (node.kind != Kind::Map) return false;
  for (const NodePtr& operand : node.operands) {
    if (!find_selections(*operand, count, ready, seen, found)) return false;
  }
  return true;
}

}  // namespace

std::vector<Node*> fusable_selections(const std::vector<Node*>& roots, bool stores_roots, const Readiness& ready) {
  const Node* count = roots[0]->count.get();
  if (count == nullptr) return {};
  std::unordered_set<const Node*> seen;
  std::vector<Node*> found;
  for (Node* root : roots) {
    if (!find_selections(*root, count, ready, seen, found)) return {};
  }
  // Otherwise each use of a few selected items would be a pass over all the others too.
  const auto is_worth_storing = [&](const Node* selected) {
    return selected->was_computed && (!stores_roots || std::ranges::count(roots, selected) == 0);
  };
  if (found.empty() || std::ranges::any_of(found, is_worth_storing)) return {};
  std::vector<Node*> earlier = {found[0]->operands[1].get()};
  for (const Node* selected : found) earlier.push_back(selected->operands[0].get());
  return joined(fusable_selections(earlier, false, ready), {found[0]});
}

}  // namespace treadle::lazy
