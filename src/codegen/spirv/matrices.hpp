#pragma once

#include "codegen/spirv/memories.hpp"

namespace treadle::spirv {

bool is_cooperative(ir::Op op);

/// Emits such a node, and gives its value or 0. The sums that a thread takes from a matrix are an array.
Id emit_cooperative(Module& module, Memories& memories, const ir::Function& function, const ir::Node& node,
                    const Words& operands);

}  // namespace treadle::spirv
