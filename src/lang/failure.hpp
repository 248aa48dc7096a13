#pragma once

#include "treadle/lang/control.hpp"

namespace treadle::lang {

/// check() whose message names values. `format` is an ir::PrintFormat, whose fields have the values' types.
void check_with_values(const Operand& condition, const std::string& format, const Tuple& values);

}  // namespace treadle::lang
