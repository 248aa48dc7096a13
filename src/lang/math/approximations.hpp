#pragma once

#include "treadle/lang/value.hpp"

namespace treadle::lang {

/// What stands for an approximation where the hardware has none.
Value<> accurate_form(ir::Op approximation, const Tuple& operands);

}  // namespace treadle::lang
