#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "backends/webgpu/api.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::webgpu {

struct WebGpuStorage : backend::Storage {
  Owned<WGPUBuffer> buffer;
  WGPUBufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
  /// Unlike its address or its buffer's, no later storage has the same.
  const std::uint64_t serial = made++;

 private:
  static inline std::atomic<std::uint64_t> made = 0;
};

struct WebGpuProgram : backend::Program {
  Owned<WGPUBindGroupLayout> layout;
  Owned<WGPUComputePipeline> pipeline;
};

/// An open WGPUDevice, whose errors become exceptions.
class Context {
 public:
  Context(const Api& api, WGPUAdapter adapter, const WGPULimits& limits, const std::vector<WGPUFeatureName>& features);
  /// Over an application's device, whose callbacks stay its own. Treadle's errors are caught in scopes instead.
  Context(const Api& api, WGPUDevice adopted);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() = default;

  WGPUDevice device() const { return device_.get(); }
  WGPUQueue queue() const { return queue_.get(); }

  Owned<WGPUBuffer> make_buffer(std::uint64_t bytes, WGPUBufferUsage usage, bool is_mapped = false);

  /// Throws the first error that the device has reported since the last call. wgpu aborts the process if an object
  /// that failed is submitted, so this comes between making and using one. The caller holds the lock.
  void check(std::string_view doing);

  /// It is locked for every use of the device, so that each error reaches the thread that caused it.
  void lock();
  void unlock();

  const Api wgpu;

 private:
  void note_error(WGPUErrorType type, WGPUStringView message);
  void open_scopes() const;
  void close_scopes();

  std::mutex mutex_;
  bool is_adopted_ = false;
  std::string error_;
  bool out_of_memory_ = false;
  std::string lost_;
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
};

}  // namespace treadle::webgpu
