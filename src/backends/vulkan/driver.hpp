#pragma once

#include "backends/vulkan/heap.hpp"
#include "backends/vulkan/marks.hpp"
#include "backends/vulkan/staging.hpp"

namespace treadle::vulkan {

/// All of a device's streams fill one timeline, and so are in order with each other.
class VulkanDriver : public backend::Driver {
 public:
  VulkanDriver(const InstanceApi& instance, Adapter adapter, const DeviceHandles& handles, const DeviceOptions& options)
      : context(instance, std::move(adapter), handles, options) {}

  DeviceProperties properties() const override { return context.capabilities.properties; }
  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override { return heap.allocate(bytes); }
  std::unique_ptr<backend::Storage> span_memory(std::uint64_t first) override;
  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& cache) override {
    return compile_program(context, timeline.arguments().layout.get(), lowered, cache);
  }
  std::unique_ptr<backend::Queue> make_queue() override;
  std::unique_ptr<backend::Sequence> make_sequence(std::span<const backend::Dispatch> dispatches) override;
  /// An estimate of recording one dispatch again.
  double seconds_to_rebind() const override { return 0.5e-6; }

  const Context context;
  Timeline timeline{context};
  Heap heap{context, timeline};
  Staging staging{context, timeline};
  Marks marks{context, timeline};
};

}  // namespace treadle::vulkan
