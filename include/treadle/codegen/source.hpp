#pragma once

#include <string>

#include "treadle/passes/target.hpp"

namespace treadle {

/// The source text of a function that lower() made for `dialect`.
std::string generate_source(const ir::Function& lowered, Dialect dialect);

/// The kernel's symbol in that text: the letters and digits of its name, behind a prefix.
std::string entry_point(const ir::Function& function);

}  // namespace treadle
