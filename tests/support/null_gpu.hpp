// With RADV_FORCE_FAMILY set, Mesa's driver for AMD lists a GPU that is not there, which compiles and runs nothing.
#pragma once

#include "treadle/runtime/device.hpp"

namespace support {

/// From now on the interpreter's kernels are also made into pipelines for vulkan:0. Throws unless that is a GPU.
void open_null_gpu(std::uint32_t subgroup_size);

/// Adds that to the options of a test device.
void compile_for_null_gpu(const std::string& device, treadle::DeviceOptions& options);

}  // namespace support
