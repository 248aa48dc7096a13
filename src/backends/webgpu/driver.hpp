#pragma once

#include "backends/webgpu/adapters.hpp"
#include "backends/webgpu/queue.hpp"

namespace treadle::webgpu {

class WebGpuDriver : public backend::Driver {
 public:
  WebGpuDriver(std::unique_ptr<Context> context, const Capabilities& capabilities);

  Context& context() { return *context_; }

  DeviceProperties properties() const override { return properties_; }
  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override;
  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& cache) override;
  std::unique_ptr<backend::Queue> make_queue() override { return webgpu::make_queue(*queue_); }
  std::unique_ptr<backend::Sequence> make_sequence(std::span<const backend::Dispatch> dispatches) override;

 private:
  DeviceProperties properties_;
  bool counts_loops_;
  std::unique_ptr<Context> context_;
  std::unique_ptr<SharedQueue> queue_;
};

}  // namespace treadle::webgpu
