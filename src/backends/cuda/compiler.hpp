#pragma once

#include <string>

#include "treadle/base/digest.hpp"

namespace treadle::cuda {

/// Machine code for a compute capability, such as 90. It needs NVRTC and no GPU.
std::string compile_cubin(const std::string& source, int capability);

/// All that compile_cubin()'s result depends on.
Digest cubin_key(const std::string& source, int capability);

}  // namespace treadle::cuda
