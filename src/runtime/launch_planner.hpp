#pragma once

#include "runtime/device_state.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle {

struct PlannedLaunch {
  std::vector<backend::Dispatch> dispatches;
  bool can_fail = false;
};

/// Cuts a launch into dispatches that fit the device's grid and bindings, and compiles the variant that each needs.
/// The buffers are in the order of Variant::buffers; the footprints are those of the kernel's own.
PlannedLaunch plan_launch(DeviceState& device, const Kernel& kernel, const Count& count, const Arguments& arguments,
                          std::span<const Footprint> footprints);

}  // namespace treadle
