// What generated source calls a lowered kernel's memories and parameters.
#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// The name of the argument that is the launch's buffer or plain scalar at `position`. It is empty if that has none, if
/// it is no ASCII identifier, or if two arguments have it.
std::string_view argument_name(const Function& function, bool is_buffer, std::size_t position);

/// `arg_x` for an argument named x, `size_x` for its size, and otherwise the kind and the number, as in `shared2`.
std::string memory_name(const Function& function, std::uint64_t memory);
std::string parameter_name(const Function& function, std::uint64_t parameter);

}  // namespace treadle::ir
