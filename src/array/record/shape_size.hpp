#pragma once

#include <string_view>

#include "treadle/array/array.hpp"

namespace treadle::lazy {

/// Throws ArgumentError, starting with `caller`, for a negative side or too many items.
std::int64_t size_of_shape(std::string_view caller, const Shape& shape);

}  // namespace treadle::lazy
