// Cuts a long chain of pending work into pieces that compile to the same kernel.
//
// A loop records the same operations again and again, so a hash of the last few identifies a point in its body. When
// the chain grows too long, it is evaluated the next time that the point of the previous cut comes round, together with
// the rest of the loop's state. Every piece but the first and the last then covers whole iterations.
#include "array/record/loops.hpp"

#include <algorithm>

#include "array/record/stage_loops.hpp"
#include "array/run/run.hpp"

namespace treadle::lazy {
namespace {

/// About a fifth of a second in NVRTC.
constexpr std::uint64_t piece_weight = 1100;
/// No longer body of a loop is recognised.
constexpr std::uint64_t longest_step = 3 * piece_weight;

/// What a node adds to the time that a piece takes to compile. Plain arithmetic is cheap, so that a formula of a few
/// hundred operations stays whole.
std::uint64_t cost_in_piece(const Node& node) {
  if (node.kind == Kind::Map) return node.formula()->function.size() * 3 / 2 + 1;
  return node.is_constant ? 1 : own_weight(node);
}

/// The pending work that would fuse with a node.
struct Chain {
  NodePtr end;
  std::uint64_t weight = 0;
  std::uint64_t begun_at = 0;
};

Chain chain_behind(NodePtr end) {
  const std::uint64_t walk = Mark::new_walk();
  SmallList<const Node*, 64> open = {end.get()};
  Chain chain = {.end = nullptr, .begun_at = end->growth.recorded_at};
  while (!open.empty()) {
    const Node* next = open.back();
    open.pop_back();
    chain.weight += cost_in_piece(*next);
    if (next->kind == Kind::Map) chain.begun_at = std::min(chain.begun_at, next->growth.recorded_at);
    for (const NodePtr& operand : next->operands) {
      if (!operand->is_materialized_whole() && std::exchange(operand->scratch.in(walk), 1) == 0)
        open.push_back(operand.get());
    }
  }
  chain.end = std::move(end);
  return chain;
}

/// Detects loops in the stream of operations. Time is the total cost of the operations recorded on this thread.
class Recording {
 public:
  void add(const NodePtr& node) {
    now_ += cost_in_piece(*node);
    for (const NodePtr& operand : node->operands) now_ += operand->is_constant ? cost_in_piece(*operand) : 0;
    node->growth.recorded_at = now_;
    if (node->kind == Kind::Map) {
      signature_ = (signature_ << 4) + node->formula()->function.digest().low;
      last_formulas_ = (last_formulas_ << 22) + node->formula()->function.digest().low;
      const bool is_the_point = signature_ == point_;
      if (is_the_point) step_ = now_ - std::exchange(point_seen_at_, now_);
      if (now_ > next_look_ && (is_the_point || has_point_lapsed())) look(is_the_point);
    }
    remember(node);
  }

  void add_stage(const NodePtr& stage, std::span<const Array> outputs) {
    for (const Array& output : outputs) remember(output.node());
    const std::uint64_t own = Digest().add(stage->operation().name).add(stage->operands.size()).low;
    stage_loops_.follow(stage, Digest().add(own).add(last_formulas_).low, recent_);
    last_formulas_ = (last_formulas_ << 22) + own;
  }

 private:
  static constexpr std::size_t most_recent = 128;

  static bool is_held(const NodePtr& node) { return node && node->handles > 0 && node->kind != Kind::Stored; }

  /// Whether the point belongs to a loop that has ended. Its last step says how soon it should have come round.
  bool has_point_lapsed() const {
    return now_ - point_seen_at_ > (step_ == 0 ? longest_step : std::clamp(4 * step_, piece_weight, longest_step));
  }

  void remember(const NodePtr& node) {
    if (recent_.size() == most_recent) forget();
    recent_.push_back(node);
  }

  void forget() {
    std::erase_if(recent_, [](const std::weak_ptr<Node>& node) { return !is_held(node.lock()); });
    if (recent_.size() > most_recent / 2) recent_.erase(recent_.begin(), recent_.end() - most_recent / 2);
  }

  void look(bool is_the_point) {
    forget();
    std::vector<Chain> chains;
    for (const std::weak_ptr<Node>& node : recent_) {
      if (NodePtr held = node.lock()) chains.push_back(chain_behind(std::move(held)));
    }
    const Chain longest = chains.empty() ? Chain() : std::ranges::max(chains, {}, &Chain::weight);
    if (longest.weight <= piece_weight) {
      // A chain just under the limit that nothing adds to is not worth a walk at every call.
      next_look_ = now_ + std::max(piece_weight - longest.weight, is_the_point ? 0 : piece_weight / 16);
      return;
    }
    // State is what has been built up over more than a step, however lightly.
    const std::uint64_t step = is_the_point ? step_ : piece_weight / 2;
    std::vector<NodePtr> state;
    for (const Chain& chain : chains) {
      const std::uint64_t ended_at = chain.end->growth.recorded_at;
      const bool is_state =
          ended_at - chain.begun_at >= step && now_ - ended_at <= longest_step && chain.end->size <= longest.end->size;
      if (is_state || chain.weight > piece_weight / 2 + step / 2 || chain.end == longest.end)
        state.push_back(chain.end);
    }
    if (!is_the_point) step_ = 0;
    point_ = signature_;
    point_seen_at_ = now_;
    next_look_ = now_ + piece_weight;
    chains.clear();
    evaluate(std::move(state), Form::Any, Start::WithLaterWork);
  }

  std::uint64_t now_ = longest_step;
  std::uint64_t next_look_ = now_ + piece_weight;
  std::uint64_t signature_ = 0;
  std::uint64_t last_formulas_ = 0;  ///< The same for only the last three, and stages too.
  std::uint64_t point_ = 0;
  std::uint64_t point_seen_at_ = 0;
  std::uint64_t step_ = 0;
  std::vector<std::weak_ptr<Node>> recent_;
  StageLoops stage_loops_;
};

Recording& own_recording() {
  thread_local Recording recording;
  return recording;
}

}  // namespace

std::uint32_t own_weight(const Node& node) {
  switch (node.kind) {
    case Kind::Constant: return constant_weight;
    case Kind::Map: return node.formula()->function.size() + 2;
    case Kind::View:
      return node.layout().is_contiguous() ? 0 : 4 * static_cast<std::uint32_t>(node.layout().shape.size());
    case Kind::Gather: return 4;
    default: return 0;
  }
}

void follow_loop(const NodePtr& node) { own_recording().add(node); }

void follow_loop(const NodePtr& stage, std::span<const Array> outputs) { own_recording().add_stage(stage, outputs); }

}  // namespace treadle::lazy
