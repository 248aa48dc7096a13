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
  std::uint32_t subgroup_size = 1;  ///< As in Target.
};

Adapter describe_adapter(const Api& wgpu, WGPUAdapter handle);

/// Discrete GPUs first and software last. Throws DeviceError if there is none.
const std::vector<Adapter>& adapters();

/// What Treadle uses of the limits and features that are on offer, and what it can then count on.
struct Capabilities {
  WGPULimits limits{};
  std::vector<WGPUFeatureName> features;
  bool has_timestamps = false;
  bool is_software = false;
  /// Whether wgpu keeps the counter that it gives each loop. That stops unrolling, but without it Mesa 22.3 gets a
  /// scan's polling loop wrong, so it is left out only where that is known to pay.
  bool counts_loops = true;
  DeviceProperties properties;
};

Capabilities capabilities_of(const Adapter& adapter, const WGPULimits& offered,
                             const std::function<bool(WGPUFeatureName)>& has_feature, const DeviceOptions& options);

}  // namespace treadle::webgpu
