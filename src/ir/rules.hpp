#pragma once

#include <string_view>

#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// Throws KernelError("file.cpp:41: message").
[[noreturn]] void reject(const Where& where, std::string_view message);

/// Checks the form and types of one node whose operands are already in `function`.
void check_node(const Function& function, const Node& node);

}  // namespace treadle::ir
