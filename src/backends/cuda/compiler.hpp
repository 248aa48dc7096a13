#pragma once

#include <string>

#include "backends/cuda/api.hpp"
#include "treadle/base/digest.hpp"

namespace treadle::cuda {

/// Machine code for an architecture, such as "sm_90" or "gfx90a". It needs NVRTC or hipRTC, and no GPU.
std::string compile_code(Platform platform, const std::string& source, const std::string& architecture);

/// All that compile_code()'s result depends on.
Digest code_key(Platform platform, const std::string& source, const std::string& architecture);

}  // namespace treadle::cuda
