#pragma once

#include "backends/vulkan/api.hpp"
#include "backends/vulkan/features.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::vulkan {

/// What a physical device says of itself. Of one that is older than Vulkan 1.3 only `properties` is known.
struct Adapter {
  Handle handle = nullptr;
  Properties2 properties{};
  DriverProperties driver{};
  SubgroupProperties subgroups{};
  SubgroupSizeControlProperties subgroup_sizes{};
  Maintenance3Properties allocations{};
  Maintenance4Properties buffers{};
  FloatControlsProperties floats{};
  MemoryProperties memory{};
  std::vector<QueueFamilyProperties> queue_families{};
  Features features{};
  std::vector<CooperativeMatrixProperties> matrices{};

  /// With an obstacle if Treadle cannot use it.
  DeviceInfo info() const;
  /// The family of the queue that Treadle asks for, if any computes.
  std::optional<U32> queue_family() const;
};

Adapter describe_adapter(const InstanceApi& vk, Handle physical_device);

/// Treadle's own instance.
struct Instance {
  InstanceApi vk;
  /// Usable ones first, and among those discrete GPUs first and software last.
  std::vector<Adapter> adapters;
};

/// Opens the loader on first use. Throws DeviceError if there is none, or it finds no device.
const Instance& loaded_instance();

}  // namespace treadle::vulkan
