// Memory and streams that are shared with other libraries: the host's on "cpu" and "interpreter", the vendor's on
// "cuda" and "hip". On other devices these throw UnsupportedError; see vulkan.hpp and webgpu.hpp.
#pragma once

#include "treadle/runtime/plan.hpp"

namespace treadle::native {

/// A stream whose work goes onto an application's CUstream or hipStream_t, in order with the application's own. That
/// belongs to the device's primary context, and outlives the result. On CUDA, null is the legacy default stream.
/// Replaying a plan there never waits.
Stream adopt_stream(const Device& device, void* stream);

/// What vulkan::encode() and webgpu::encode() do.
void encode(const Plan& plan, Stream& stream, void* encoder, const std::vector<Plan::Setting>& settings);

/// A buffer over `size` items at `address`, which is aligned to one item. Work on it follows all that `stream` has been
/// given or made to wait for. On the host a launch, copy or replay that uses it waits, so the caller may then write
/// there. `owner` is released, on any thread, once the last Buffer is gone and the work that uses
/// it is done; on a GPU that is noticed at the device's next allocation, read or wait. It must not call Treadle.
Buffer<> wrap(Stream& stream, void* address, DType type, std::uint64_t size, std::shared_ptr<void> owner);

/// The device that holds it.
Device device_of(const Buffer<>& buffer);

/// Where its first item is.
void* address_of(const Buffer<>& buffer);

/// The stream's CUstream or hipStream_t, or null on a device that has none.
void* handle_of(Stream& stream);

/// Makes later work on another library's stream wait for all work on the buffer so far. On a device without native
/// streams the call itself waits, and so does later work on the buffer, as for wrap().
void hand_over(Stream& stream, const Buffer<>& buffer, void* other_stream);

/// Makes later work on the buffer, and any reuse of its memory, wait for what that stream has been given so far.
void take_back(const Buffer<>& buffer, void* other_stream);

}  // namespace treadle::native
