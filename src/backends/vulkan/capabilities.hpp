// What Treadle makes of an adapter. Nothing here calls the driver.
#pragma once

#include "backends/vulkan/adapters.hpp"
#include "codegen/spirv/emit.hpp"

namespace treadle::vulkan {

struct Capabilities {
  DeviceProperties properties;
  spirv::Options spirv;
  /// Whether a pipeline names its subgroup size. Otherwise it gets the device's only one.
  bool pins_subgroups = false;
};

/// `adapter.features` are those that the device is opened with.
Capabilities capabilities_of(const Adapter& adapter, const DeviceOptions& options);

enum class MemoryUse : std::uint8_t { Device, Upload, Download };

/// The memory types that suit a use, the best first.
std::vector<U32> memory_types_for(const Adapter& adapter, MemoryUse use);

}  // namespace treadle::vulkan
