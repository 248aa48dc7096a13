#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle {

/// A chain of launches, recorded once with its buffers and scratch memory. A replay allocates, compiles and reads back
/// nothing, and on CUDA is one graph. Copies share the plan, and any thread may replay it.
///
/// Counts on the host are fixed by the recording. To vary the work, put the count on the device.
class Plan {
 public:
  /// Calls `record` with a stream that keeps its launches and copies, and runs none. On that stream an upload, a read
  /// or a wait throws ArgumentError.
  Plan(const Device& device, const std::function<void(Stream&)>& record);

  /// The memory that was allocated while recording and that only the plan holds.
  std::uint64_t scratch_bytes() const;
  /// How many a replay makes. A launch that goes through its buffers in windows takes several.
  std::size_t dispatches() const;

  /// A Param's value in one replay. One that the plan does not use is an ArgumentError.
  struct Setting {
    Param param;
    Scalar value;
  };

  /// Runs it on a stream of its device. Each Param that the recorded work used has its value from `settings`, or else
  /// the one that it was made with. Replays of one plan run one after another.
  void replay(Stream& stream, const std::vector<Setting>& settings = {}) const;

  /// For the runtime's own use.
  struct State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace treadle
