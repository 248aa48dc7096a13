#pragma once

#include <vector>

#include "backends/webgpu/api.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::webgpu {

struct Adapter {
  WGPUAdapter handle = nullptr;
  DeviceInfo info;
  std::uint32_t vendor = 0;
  int preference = 0;
};

/// Discrete GPUs first and software last. Throws DeviceError if there is none.
const std::vector<Adapter>& adapters();

/// What to ask of an adapter, and what Treadle can then count on.
struct Capabilities {
  WGPULimits limits{};
  std::vector<WGPUFeatureName> features;
  bool has_timestamps = false;
  DeviceProperties properties;
};

Capabilities capabilities_of(const Adapter& adapter, const DeviceOptions& options);

}  // namespace treadle::webgpu
