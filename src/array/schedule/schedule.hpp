// A schedule is immutable data. It names nodes by slot, so one serves every graph with the same key.
#pragma once

#include "array/schedule/program.hpp"

namespace treadle::lazy {

/// One primitive's call, with all that is fused into it. Without a stage it is a transform, or a select if its source
/// is filtered.
struct Step {
  Slot stage{};
  std::vector<FusedProgram> sources{};
  std::optional<FusedProgram> sink{};
  /// What it stores. For a stage without a sink there is one for each output, which is none if nobody wants it.
  std::vector<Slot> results{};
  Slot count{};                 ///< Of its filter, if it is the first to find that.
  std::string_view reason{};    ///< Why it is not fused into a later one.
  bool joins_previous = false;  ///< It is a reduction in the same pass, or a small step in the same launch.
  /// For an Update that writes only its own items: the old value, whose memory or a copy of it becomes the result's.
  Slot overwritten{};
  bool needs_copy = false;  ///< The step reads items of that value which it also writes.
  /// If not 0, it is a reduction, and so many steps from it on can be one kernel that goes row by row.
  std::uint32_t row_steps = 0;
  bool is_internal = false;  ///< Only that kernel needs its results, so it does not store them.
};

using Schedule = std::vector<Step>;

/// A schedule, and the nodes of the graph that it is to run on. The slots hold each result until it is released.
struct BoundSchedule {
  std::shared_ptr<const Schedule> steps;
  Slots slots;
  std::optional<Digest> recurring_key{};  ///< The graph's, if the schedule came from the cache.

  /// Once the step has run. A later step may reuse its results' memory only if nothing else holds them.
  void release_results(const Step& step);
};

/// In what form evaluation leaves a view.
enum class Form : std::uint8_t {
  Any,
  Consecutive,
  ForHost,  ///< Consecutive, and about to be read back, which is what starts the work.
  Own,      ///< In memory of its own.
};

/// The steps that put the targets in memory, in order, for a device with that target. They come from a cache if such a
/// graph has been seen before. It evaluates nothing, and the caller holds the graph's lock.
BoundSchedule schedule(const std::vector<NodePtr>& targets, Form form, const Target& target, bool fuses);

}  // namespace treadle::lazy
