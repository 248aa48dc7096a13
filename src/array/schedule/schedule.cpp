// The cache of schedules.
#include "array/schedule/schedule.hpp"

#include <unordered_map>

#include "array/schedule/graph_key.hpp"
#include "array/schedule/scheduler.hpp"

namespace treadle::lazy {
namespace {

/// The graph's lock guards it.
class ScheduleCache {
 public:
  std::shared_ptr<const Schedule> find(const Digest& key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  }

  /// A large graph is kept once it has come twice. Most never do, and their schedules are freed while still in the
  /// cache of the processor.
  bool is_worth_keeping(const Digest& key, std::size_t nodes) {
    return nodes < least_large_nodes || std::exchange(seen_[key.high % seen_.size()], key.low) == key.low;
  }

  void add(const Digest& key, std::shared_ptr<const Schedule> steps, std::size_t nodes) {
    // A loop whose offsets change never repeats a graph. One that does refills the cache within an iteration.
    if (nodes_ + nodes > most_nodes) {
      by_key_.clear();
      nodes_ = 0;
    }
    nodes_ += nodes;
    by_key_.emplace(key, std::move(steps));
  }

 private:
  /// About ten megabytes.
  static constexpr std::size_t most_nodes = 1 << 15;
  static constexpr std::size_t least_large_nodes = 128;

  std::unordered_map<Digest, std::shared_ptr<const Schedule>, Digest::Hash> by_key_;
  std::size_t nodes_ = 0;
  std::array<std::uint64_t, 1024> seen_ = {};
};

}  // namespace

void BoundSchedule::release_results(const Step& step) {
  for (const Slot result : step.results) slots.release(result);
  slots.release(step.count);
}

BoundSchedule schedule(const std::vector<NodePtr>& targets, Form form, const Target& target, bool fuses) {
  static auto& cache = *new ScheduleCache();
  BoundSchedule bound;
  GraphKey key = key_of_graph(targets, bound.slots);
  if (key.digest) {
    key.digest->add(static_cast<std::uint64_t>(form) << 1 | (fuses ? 1 : 0))
        .add(target.binding.max_bindings)
        .add(target.binding.segment_bytes);
    bound.steps = cache.find(*key.digest);
  }
  if (bound.steps) {
    bound.recurring_key = key.digest;
    for (const Step& step : *bound.steps) {
      for (const Slot result : step.results) bound.slots.hold(result);
      bound.slots.hold(step.count);
    }
    return bound;
  }
  const std::uint32_t keyed_nodes = bound.slots.size();
  bound.steps = std::make_shared<Schedule>(make_schedule(targets, form, target, fuses, bound.slots));
  // Another thread may have dropped an array since the key was made. The schedule then still suits the key, though it
  // may leave a result to be computed twice, unless it names nodes that the key does not cover.
  if (key.digest && bound.slots.size() == keyed_nodes && cache.is_worth_keeping(*key.digest, keyed_nodes))
    cache.add(*key.digest, bound.steps, keyed_nodes);
  return bound;
}

}  // namespace treadle::lazy
