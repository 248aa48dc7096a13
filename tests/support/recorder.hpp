// Keeps the source of the kernels that the suite makes, so that the toolchain tests can give it to compilers whose
// devices are not at hand.
#pragma once

#include <filesystem>
#include <optional>

#include "treadle/runtime/device.hpp"

namespace support {

/// Where --record says to keep them.
std::optional<std::filesystem::path>& record_folder();

/// Adds to the options of a test device. The interpreter's kernels become .cu, .hip and .spv files, since it has a
/// GPU's shape, and each must come back unchanged from the .tir format. Those of webgpu_standard become .wgsl files, as
/// do those of webgpu that use subgroups.
void record_kernels(const std::string& device, treadle::DeviceOptions& options);

}  // namespace support
