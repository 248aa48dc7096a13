// What a kernel may hold. docs/reference/tir.md states these.
#pragma once

#include <cstddef>

namespace treadle::ir {

inline constexpr std::size_t most_text_bytes = 64 << 20;
inline constexpr std::size_t most_nodes = 1 << 20;
inline constexpr std::size_t most_arguments = 1024;
/// Of each of memories, parameters, messages and source files.
inline constexpr std::size_t most_declarations = 1 << 16;
inline constexpr std::size_t most_items_of_array = 1 << 24;
inline constexpr std::size_t most_tensor_axes = 32;
inline constexpr std::size_t most_path_bytes = 4096;

/// How deep a kernel's blocks nest as written. It leaves lowering room under what browsers allow.
inline constexpr std::size_t most_levels = 48;
/// The same for what passes make. They recurse, and Clang stops at 256 brackets.
inline constexpr std::size_t most_lowered_levels = 200;

}  // namespace treadle::ir
