// Keeps recorded graphs shallow enough to walk by recursion, and holding little memory.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "array/compile/call_trace.hpp"
#include "array/eager/eager.hpp"
#include "array/record/loops.hpp"
#include "array/run/reclaim.hpp"
#include "array/run/run.hpp"
#include "base/arena.hpp"
#include "base/lists.hpp"
#include "runtime/stream/unfinished_work.hpp"

namespace treadle::lazy {
namespace {

constexpr std::uint64_t least_dead_bytes = 1 << 20;
/// The first few nodes after a drop may be recorded while a temporary still holds what leads to it.
constexpr std::uint8_t most_looks_a_drop = 3;

/// A stage takes the scheduler several frames of the stack.
std::uint32_t depth_of(const Node& node) {
  std::uint32_t depth = 0;
  for (const NodePtr& operand : node.operands) depth = std::max(depth, operand->growth.depth);
  return depth + (node.kind == Kind::Output ? 5 : 1);
}

Growth growth_of(const Node& node) {
  static std::uint64_t lineages = 0;
  Growth growth;
  const Node* heaviest = nullptr;
  const auto rank = [](const Node& of) { return std::pair(of.kind != Kind::Constant, of.growth.weight); };
  for (const NodePtr& operand : node.operands) {
    if (heaviest == nullptr || rank(*operand) > rank(*heaviest)) heaviest = operand.get();
  }
  if (heaviest != nullptr) growth = heaviest->growth;
  for (const NodePtr& operand : node.operands) {
    const Growth& other = operand->growth;
    growth.follows_stage |= other.follows_stage;
    if (operand.get() == heaviest || (other.lineage != 0 && other.lineage == growth.lineage)) continue;
    growth.weight += other.weight;
    growth.stored += other.stored;
  }
  growth.depth = depth_of(node);
  // Nothing fuses across these two, so the weight starts afresh.
  if (node.kind == Kind::Output) return {.depth = growth.depth, .stored = 1, .follows_stage = true};
  if (node.kind == Kind::Update) return {.depth = growth.depth, .stored = 1};
  growth.weight = std::min(growth.weight + own_weight(node), 1U << 20);
  growth.recorded_at = node.growth.recorded_at;
  if (growth.lineage == 0) growth.lineage = ++lineages;
  return growth;
}

enum class Walk : std::uint8_t { On, NotBehind, Stop };

/// Calls `visit` once for each node behind `node`, up to stored ones, as far as it says.
template <class Visit>
void walk_behind(const Node& node, const Visit& visit) {
  Arena arena;
  std::pmr::unordered_set<const Node*> seen(arena.get());
  std::pmr::vector<const Node*> open({&node}, arena.get());
  while (!open.empty()) {
    const Node* next = open.back();
    open.pop_back();
    for (const NodePtr& operand : next->operands) {
      if (operand->kind == Kind::Constant || !seen.insert(operand.get()).second) continue;
      const Walk walk = visit(operand);
      if (walk == Walk::Stop) return;
      if (walk == Walk::On) open.push_back(operand.get());
    }
  }
}

/// Whether it alone keeps much more memory alive than its own would be.
bool holds_dead_memory(Node& node) {
  if (node.kind != Kind::Map || node.growth.stored < 3 || node.bytes() < least_dead_bytes) return false;
  // A walk for each node would take quadratic time, and only a drop can change its answer.
  Growth& growth = node.growth;
  const std::uint32_t drops = large_arrays_dropped();
  if (std::exchange(growth.drops_seen, drops) != drops) growth.looks = 0;
  if (growth.looks == most_looks_a_drop) return false;
  ++growth.looks;
  std::uint64_t dead_bytes = 0;
  unsigned dead = 0;
  walk_behind(node, [&](const NodePtr& other) {
    if (other->kind == Kind::Stored && other->handles == 0 && other.use_count() == 1 && other->size >= node.size) {
      dead_bytes += other->bytes();
      ++dead;
    }
    // A view or a cast that is held keeps its array. A running total is held too, but is about to be replaced.
    return other->handles > 0 && other->growth.stored < 2 ? Walk::NotBehind : Walk::On;
  });
  return dead >= 2 && dead_bytes >= 2 * node.bytes();
}

/// A node's depth is found when it is recorded, and is too large once the work behind it has run.
std::uint32_t refresh_depth(Node& node, std::unordered_set<const Node*>& seen) {
  if (node.operands.empty() || !seen.insert(&node).second) return node.growth.depth;
  for (const NodePtr& operand : node.operands) refresh_depth(*operand, seen);
  return node.growth.depth = depth_of(node);
}

bool is_too_deep(Node& node) {
  if (node.growth.depth <= most_depth) return false;
  std::unordered_set<const Node*> seen;
  return refresh_depth(node, seen) > most_depth / 4 * 3;
}

}  // namespace

bool admit(const NodePtr& admitted) {
  static std::uint64_t recorded = 0;
  Node& node = *admitted;
  node.growth = growth_of(node);
  if (node.kind != Kind::Output && (is_too_deep(node) || holds_dead_memory(node))) {
    std::vector<NodePtr> behind(node.operands.begin(), node.operands.end());
    std::erase_if(
        behind, [](const NodePtr& other) { return other->growth.depth <= most_depth / 2 && other->growth.stored < 2; });
    evaluate(std::move(behind), Form::Any);
    node.growth = growth_of(node);
  }
  node.serial = ++recorded;
  node.growth.is_small = eager::is_small_work(node);
  if (CallTrace::is_any_running()) CallTrace::note_recorded(admitted);
  node.may_fail |= node.kind == Kind::Map && node.formula()->function.reports();
  bool reads_shared = false;
  for (const NodePtr& operand : node.operands) {
    reads_shared |= operand->shared;
    node.may_fail |=
        operand->may_fail || (operand->kind == Kind::Stored && may_be_abandoned(operand->buffer().range()));
    if (operand->kind != Kind::Constant) operand->readers.add(admitted);
  }
  if (node.kind != Kind::View) return reads_shared;
  node.shared = reads_shared;
  return false;
}

NodePtr record(NodePtr node) {
  const auto lock = lock_graph();
  follow_loop(node);
  if (admit(node)) evaluate({node}, Form::Any);
  return node;
}

}  // namespace treadle::lazy
