// Small kernels that find out what a driver does not say. Each is run as its device is opened.
#pragma once

#include "treadle/runtime/device.hpp"

namespace treadle {

std::uint32_t measure_subgroup_size(const Device& device);

/// Whether a product of tiles is right, as it is only if the device holds cooperative matrices as its Target says.
bool multiplies_tiles_rightly(const Device& device);

}  // namespace treadle
