#pragma once

#include <string>

#include "treadle/ir/function.hpp"

namespace treadle::codegen {

/// The device functions that the CUDA patterns of this function's operations call.
std::string cuda_helpers(const ir::Function& function);

}  // namespace treadle::codegen
