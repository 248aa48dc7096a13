#pragma once

#include <string_view>

#include "treadle/array/array.hpp"

namespace treadle::lazy {

/// Throws ArgumentError, starting with `caller`, for a negative side or too many items.
std::int64_t size_of_shape(std::string_view caller, const Shape& shape);

[[noreturn]] void refuse_coordinate(std::int64_t index, std::size_t axis, std::int64_t side);

/// An index that may count from the end, as one from the start. Throws IndexError if it is out of bounds.
inline std::int64_t checked_coordinate(std::int64_t index, std::size_t axis, std::int64_t side) {
  if (index < -side || index >= side) refuse_coordinate(index, axis, side);
  return index < 0 ? index + side : index;
}

}  // namespace treadle::lazy
