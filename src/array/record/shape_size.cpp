#include "array/record/shape_size.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::lazy {

std::int64_t size_of_shape(std::string_view caller, const Shape& shape) {
  std::int64_t size = 1;
  for (const std::int64_t side : shape) {
    if (side < 0) throw ArgumentError(concat(caller, ": the shape ", shape_text(shape), " has a negative side"));
    if (std::int64_t product = 0; __builtin_mul_overflow(side, size, &product) || product > Array::most_items) {
      throw ArgumentError(concat(caller, ": the shape ", shape_text(shape), " has more than 2^48 items"));
    }
    size *= std::max<std::int64_t>(side, 1);
  }
  return std::ranges::count(shape, 0) == 0 ? size : 0;
}

void refuse_coordinate(std::int64_t index, std::size_t axis, std::int64_t side) {
  throw IndexError(concat("index ", index, " is out of bounds for axis ", axis, " with size ", side));
}

}  // namespace treadle::lazy
