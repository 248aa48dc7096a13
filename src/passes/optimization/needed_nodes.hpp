#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::passes {

/// Marks the function's results, the nodes whose operation `is_wanted`, and all that decides their operands and
/// whether they run. It does not follow values through memory.
std::vector<bool> needed_nodes(const ir::Function& function, bool (*is_wanted)(ir::Op));

}  // namespace treadle::passes
