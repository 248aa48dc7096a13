#pragma once

#include "primitives/common/parallelism.hpp"

namespace treadle::primitives {

/// An algorithm's tuning numbers for each kind of device, as TilePolicy gives its tile. The algorithm reads the
/// numbers, and never asks which kind it has.
template <class Tuning>
struct DevicePolicy {
  Tuning parallel;
  Tuning sequential;

  Tuning on(const DeviceProperties& device) const { return is_sequential(device) ? sequential : parallel; }
  Tuning on(const Device& device) const { return on(device.properties()); }
};

}  // namespace treadle::primitives
