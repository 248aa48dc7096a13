// The text of Hopper's own instructions.
#pragma once

#include <span>
#include <string>

#include "treadle/ir/function.hpp"

namespace treadle::codegen {

/// As PTX names a factor of a matrix product.
std::string_view ptx_factor_name(DType type);

/// Declares `result` as an array of the node's lanes, and does an Op::WarpgroupProduct into it.
std::string warpgroup_product_text(const ir::Node& node, const std::string& result,
                                   std::span<const std::string> operands);

/// An Op::TensorCopy, whose first operand is the shared address that it fills.
std::string tensor_copy_text(std::span<const std::string> operands, bool is_for_pair);

}  // namespace treadle::codegen
