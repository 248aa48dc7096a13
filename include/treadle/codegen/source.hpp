#pragma once

#include <string>

#include "treadle/passes/target.hpp"

namespace treadle {

/// Whether comments say which of the user's lines each statement comes from.
enum class SourceLines : std::uint8_t { Omit, Comment };

/// The source text of a function that lower() made for `dialect`, or for SPIR-V the bytes of a module. `legend` is
/// lines of `//` comment to put first. Throws UnsupportedError if the function passes a limit of the dialect's
/// compilers.
std::string generate_source(const ir::Function& lowered, Dialect dialect, SourceLines lines = SourceLines::Omit,
                            std::string_view legend = {});

/// The kernel's symbol in that text: the letters and digits of its name, behind a prefix.
std::string entry_point(const ir::Function& function);

/// For each storage binding of a WGSL kernel, from binding 1 on, whether it is writable. Binding 0 is the parameters.
std::vector<bool> written_bindings(const ir::Function& lowered);

/// The shared memory that a launch of a CUDA kernel must supply: 0 unless it has more than can be declared in its text.
std::uint64_t dynamic_shared_bytes(const ir::Function& lowered);

}  // namespace treadle
