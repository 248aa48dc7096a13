#pragma once

#include "codegen/spirv/module.hpp"
#include "treadle/ir/function.hpp"

namespace treadle::spirv {

/// Emits a legalized arithmetic node, whose first operand has the type `from`, and gives its result.
Id emit_arithmetic(Module& module, const ir::Node& node, DType from, const Words& operands);

}  // namespace treadle::spirv
