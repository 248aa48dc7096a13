#pragma once

#include "treadle/array/item_type.hpp"
#include "treadle/treadle.h"

namespace treadle::capi {

/// Throws TypeError for a number that is no dtype.
ItemType type_of_code(treadle_dtype code, std::string_view caller);
treadle_dtype code_of_type(ItemType type);

}  // namespace treadle::capi
