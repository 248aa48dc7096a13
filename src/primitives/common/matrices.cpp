#include "primitives/common/matrices.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {

Matrices matrices_of(std::string_view name, const Axis& axis, std::uint64_t items) {
  const std::string shape = join(map_list(axis.shape, [](std::uint64_t side) { return std::to_string(side); }));
  if (axis.number >= axis.shape.size()) {
    throw ArgumentError(concat(name, ": the shape (", shape, ") has no axis ", axis.number));
  }
  // Dividing cannot overflow, as a product could.
  std::uint64_t rest = items;
  for (const std::uint64_t side : axis.shape) rest = side != 0 && rest % side == 0 ? rest / side : 0;
  if (items == 0 ? std::ranges::count(axis.shape, 0U) == 0 : rest != 1) {
    throw ArgumentError(concat(name, ": the shape (", shape, ") does not hold ", items, " items"));
  }
  Matrices matrices{.rows = axis.shape[axis.number]};
  for (std::size_t k = 0; k < axis.number; ++k) matrices.count *= axis.shape[k];
  for (std::size_t k = axis.number + 1; k < axis.shape.size(); ++k) matrices.columns *= axis.shape[k];
  return matrices;
}

}  // namespace treadle::primitives
