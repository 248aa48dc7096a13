#include "array/record/stage_loops.hpp"

#include <algorithm>

#include "array/run/run.hpp"

namespace treadle::lazy {
namespace {

/// Whether it is computed from far fewer items than it has, as all pairs of two lists are. Storing those is enough.
bool is_expansion(const Node& node, unsigned levels = 6) {
  if (node.is_single() || node.kind == Kind::Positions) return true;
  if (node.kind == Kind::View)
    return node.size >= 4 * node.operands[0]->size || is_expansion(*node.operands[0], levels);
  const auto expands = [&](const NodePtr& operand) { return is_expansion(*operand, levels - 1); };
  return node.kind == Kind::Map && levels != 0 && node.size >= 1 << 16 && std::ranges::all_of(node.operands, expands);
}

}  // namespace

std::vector<NodePtr> StageLoops::crossing_values(const Node& stage, std::span<const std::weak_ptr<Node>> recent) const {
  const std::uint64_t walk = Mark::new_walk();
  std::vector<NodePtr> crossing;
  SmallList<const Node*, 64> open = {&stage};
  const auto reach = [&](const NodePtr& node) {
    if (node->kind == Kind::Stored || node->is_constant || std::exchange(node->scratch.in(walk), 1) != 0) return;
    const bool is_stored = node->serial < start_ && node->kind != Kind::Stage && node->kind != Kind::View &&
                           node->kind != Kind::Positions && (node->is_single() || !is_expansion(*node));
    // What only the starting stage reads is fused into it.
    if (is_stored) crossing.push_back(node);
    if (!is_stored && node->serial != start_) open.push_back(node.get());
  };
  for (const std::weak_ptr<Node>& known : recent) {
    const NodePtr node = known.lock();
    if (node && node->handles > 0 && node->serial > earlier_start_ && !node->may_fail) reach(node);
  }
  while (!open.empty()) {
    const Node* next = open.back();
    open.pop_back();
    std::ranges::for_each(next->operands, reach);
  }
  std::ranges::sort(crossing, {}, &Node::serial);
  return crossing;
}

void StageLoops::follow(const NodePtr& stage, std::uint64_t signature, std::span<const std::weak_ptr<Node>> recent) {
  const Seen* previous = nullptr;
  for (std::size_t age = 1; age <= std::min(stages_, seen_.size()) && previous == nullptr; ++age) {
    const Seen& candidate = seen_[(stages_ - age) % seen_.size()];
    if (candidate.signature == signature) previous = &candidate;
  }
  // A stage's node lives only until it has run. A program that reads a result in each iteration needs no cut.
  const bool recurs = previous != nullptr && !previous->stage.expired();
  const bool builds_on_it = recurs && previous->depth < stage->growth.depth;
  // A point that has been passed over belongs to a loop that has ended, or to an outer one.
  const bool is_point_current = point_ != 0 && previous != nullptr && stages_ - point_at_ <= seen_.size() &&
                                (signature == point_ || !recurs || previous->stage.lock()->serial < start_);
  const std::uint64_t previous_serial = recurs ? previous->stage.lock()->serial : 0;
  seen_[stages_++ % seen_.size()] = {signature, stage, stage->growth.depth};
  if (builds_on_it && !is_point_current) {
    point_ = signature;
    start_ = previous_serial;
    earlier_start_ = start_ - std::min(start_, stage->serial - start_);
  } else if (signature != point_) {
    return;
  }
  point_at_ = stages_;
  if (!recurs) return void(point_ = 0);
  std::vector<NodePtr> crossing = crossing_values(*stage, recent);
  earlier_start_ = std::exchange(start_, stage->serial);
  if (!crossing.empty()) evaluate(std::move(crossing), Form::Any, Start::WithLaterWork);
}

}  // namespace treadle::lazy
