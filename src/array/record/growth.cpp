// Keeps recorded graphs shallow enough to walk by recursion, and holding little memory.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "array/record/loops.hpp"
#include "array/run/run.hpp"
#include "base/arena.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

constexpr std::uint32_t most_depth = 400;
constexpr std::uint64_t large_bytes = 1 << 20;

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
    growth.depth = std::max(growth.depth, other.depth);
    growth.follows_stage |= other.follows_stage;
    if (operand.get() == heaviest || (other.lineage != 0 && other.lineage == growth.lineage)) continue;
    growth.weight += other.weight;
    growth.stored += other.stored;
  }
  ++growth.depth;
  if (node.kind == Kind::Output) return {.depth = growth.depth + 4, .stored = 1, .follows_stage = true};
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
bool holds_dead_memory(const Node& node) {
  if (node.kind != Kind::Map || node.growth.stored < 3 || node.bytes() < large_bytes) return false;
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

void add_small_reader(Node& read, const NodePtr& reader) {
  std::vector<std::weak_ptr<Node>>& readers = read.small_readers;
  if (readers.size() == readers.capacity()) {
    std::erase_if(readers, [](const std::weak_ptr<Node>& other) { return other.expired(); });
    readers.reserve(2 * readers.size());
  }
  readers.push_back(reader);
}

/// The large arrays in memory that a stage reads to make a small output.
std::vector<NodePtr> reduced_by(const Node& output) {
  std::vector<NodePtr> reduced;
  const Node& stage = *output.operands[0];
  const auto is_far_larger = [&](const NodePtr& node) { return node->size / 8 >= output.size; };
  // Items have at most 16 bytes.
  const auto may_read_much = [&](const NodePtr& node) {
    return is_far_larger(node) && static_cast<std::uint64_t>(node->size) >= large_bytes / 16;
  };
  if (std::ranges::none_of(stage.operands, may_read_much)) return reduced;
  unsigned visits = 0;
  walk_behind(stage, [&](const NodePtr& node) {
    if (node->kind == Kind::Stored && !node->shared && node->bytes() >= large_bytes && is_far_larger(node))
      reduced.push_back(node);
    return ++visits < 64 ? Walk::On : Walk::Stop;
  });
  return reduced;
}

}  // namespace

bool admit(Node& node) {
  node.growth = growth_of(node);
  if (node.kind != Kind::Output && (node.growth.depth > most_depth || holds_dead_memory(node))) {
    std::vector<NodePtr> behind = node.operands;
    std::erase_if(
        behind, [](const NodePtr& other) { return other->growth.depth <= most_depth / 2 && other->growth.stored < 2; });
    evaluate(std::move(behind), Form::Any);
    node.growth = growth_of(node);
  }
  bool reads_shared = false;
  for (const NodePtr& operand : node.operands) reads_shared |= operand->shared;
  if (node.kind != Kind::View) return reads_shared;
  node.shared = reads_shared;
  return false;
}

NodePtr record(NodePtr node) {
  const auto lock = lock_graph();
  follow_loop(node);
  if (admit(*node)) evaluate({node}, Form::Any);
  if (node->kind == Kind::View || node->kind == Kind::Gather) note_small_reader(node);
  return node;
}

void note_small_reader(const NodePtr& reader) {
  const auto note = [&](Node& read) {
    if (read.handles != 0 && read.size / 8 >= reader->size) add_small_reader(read, reader);
  };
  if (reader->kind == Kind::View && reader->operands[0]->operands.empty()) return note(*reader->operands[0]);
  unsigned visits = 0;
  walk_behind(*reader, [&](const NodePtr& other) {
    note(*other);
    return ++visits < 12 ? Walk::On : Walk::Stop;
  });
}

std::vector<NodePtr> take_small_readers(Node& read) {
  std::vector<NodePtr> readers;
  for (const std::weak_ptr<Node>& reader : std::exchange(read.small_readers, {})) {
    if (NodePtr alive = reader.lock()) readers.push_back(std::move(alive));
  }
  return readers;
}

void release_reduced_arrays(const NodePtr& output) {
  thread_local std::vector<std::weak_ptr<Node>> watched;
  const std::vector<NodePtr> current = reduced_by(*output);
  if (current.empty()) return;
  std::vector<NodePtr> dropped;
  std::erase_if(watched, [&](const std::weak_ptr<Node>& weak) {
    NodePtr node = weak.lock();
    if (!node || node->small_readers.empty() || std::ranges::count(current, node) != 0) return true;
    if (node->handles == 0) dropped.push_back(std::move(node));
    return false;
  });
  for (const NodePtr& node : current) {
    add_small_reader(*node, output);
    watched.push_back(node);
  }
  if (dropped.size() < 2) return;
  std::vector<NodePtr> readers;
  for (const NodePtr& node : dropped) readers = joined(std::move(readers), take_small_readers(*node));
  // A view may be of memory that has been shared since.
  std::erase_if(readers, [](const NodePtr& reader) { return reader->shared; });
  evaluate(std::move(readers), Form::Own);
}

}  // namespace treadle::lazy
