#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::passes {

/// Whether the node is a constant power of two, so that multiplying by its reciprocal divides exactly.
bool has_exact_reciprocal(const ir::Function& function, ir::Id divisor);

}  // namespace treadle::passes
