#pragma once

#include "runtime/launch_planner.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// What a stream was given while a Plan was made.
struct Recording {
  PlannedLaunch work;
  std::vector<std::shared_ptr<Allocation>> allocations;
  std::vector<Param> params;
  std::uint64_t launches = 0;
};

class StreamState {
 public:
  explicit StreamState(const Device& device);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  /// Checks that the buffer is of this device. A recording also keeps it.
  void accept(const BufferRange& buffer, std::string_view caller) const;

  /// Orders the queue after other streams' work on the buffers. Work that is queued without waiting for it must be
  /// queued before the lock is released.
  std::unique_lock<std::mutex> order(std::span<const BufferRange> buffers) const;

  /// `arguments` are those of the kernel's code, with a footprint for each buffer.
  void launch(const Kernel& kernel, const Count& count, Arguments arguments, std::span<const Footprint> footprints);

  /// Points the dispatches at this stream's error word, which the next read or wait then looks at.
  void report_failures_of(PlannedLaunch& planned);

  /// Throws ArgumentError if the stream is recording.
  void require_running(std::string_view caller) const;

  /// Throws what a kernel has reported since the last call, if any could have.
  void raise_failure();

  const Device device;
  DeviceState& shared;
  const std::shared_ptr<backend::Queue> queue;
  Recording* recording = nullptr;

 private:
  void clear_error_word();

  const Buffer<std::uint32_t> error_word_;
  PlannedLaunch planned_;  ///< Kept between launches for its capacity.
  bool may_have_failed_ = false;
};

}  // namespace treadle
