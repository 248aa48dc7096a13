#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "backends/webgpu/api.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::webgpu {

struct WebGpuStorage : backend::Storage {
  Owned<WGPUBuffer> buffer;
};

struct WebGpuProgram : backend::Program {
  Owned<WGPUBindGroupLayout> layout;
  Owned<WGPUComputePipeline> pipeline;
};

/// An open WGPUDevice, whose errors become exceptions.
class Context {
 public:
  Context(WGPUAdapter adapter, const WGPULimits& limits, const std::vector<WGPUFeatureName>& features);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  WGPUDevice device() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }

  Owned<WGPUBuffer> make_buffer(std::uint64_t bytes, WGPUBufferUsage usage);

  /// Throws the first error that the device has reported since the last call. wgpu aborts the process if an object
  /// that failed is submitted, so this comes between making and using one.
  void check(std::string_view doing);

  /// Held for every use of the device, so that each error reaches the thread that caused it.
  std::mutex mutex;

 private:
  static void note_error(const WGPUDevice* device, WGPUErrorType type, WGPUStringView message, void* context,
                         void* unused);

  std::string error_;
  bool out_of_memory_ = false;
  std::string lost_;
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
};

}  // namespace treadle::webgpu
