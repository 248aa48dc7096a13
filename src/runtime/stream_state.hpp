#pragma once

#include "runtime/device_state.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

class StreamState {
 public:
  explicit StreamState(const Device& device);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  /// Checks that the buffer is of this device, and orders the queue after other streams' work on it.
  void use(const BufferRange& buffer, std::string_view caller);

  /// `arguments` are those of the kernel's code, with a footprint for each buffer.
  void launch(const Kernel& kernel, const Count& count, Arguments arguments, std::span<const Footprint> footprints);

  /// Throws what a kernel has reported since the last call, if any could have.
  void raise_failure();

  const Device device;
  DeviceState& shared;
  const std::shared_ptr<backend::Queue> queue;

 private:
  void clear_error_word();

  const Buffer<std::uint32_t> error_word_;
  bool may_have_failed_ = false;
};

}  // namespace treadle
