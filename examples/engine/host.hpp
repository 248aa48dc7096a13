// The part of a renderer that knows nothing of Treadle: it owns a wgpu-native device, its buffers and its frames.
#pragma once

#include <wgpu.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace engine {

class Host {
 public:
  /// Asks for the default limits and no feature, or for all that Treadle can use of the adapter.
  explicit Host(bool asks_for_more);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  /// The host keeps it to the end.
  WGPUBuffer make_buffer(std::uint64_t bytes, WGPUBufferUsage usage = WGPUBufferUsage_Storage |
                                                                      WGPUBufferUsage_CopySrc |
                                                                      WGPUBufferUsage_CopyDst);
  void write(WGPUBuffer buffer, const std::vector<std::uint32_t>& words) const;
  std::vector<std::uint32_t> read(WGPUBuffer buffer);

  /// Submits what `record` puts into a new encoder.
  void frame(const std::function<void(WGPUCommandEncoder)>& record) const;

  WGPUAdapter adapter = nullptr;
  WGPUDevice device = nullptr;
  mutable unsigned errors = 0;  ///< That reached its own callback.

 private:
  WGPUQueue queue_ = nullptr;
  std::vector<WGPUBuffer> buffers_;
};

}  // namespace engine
