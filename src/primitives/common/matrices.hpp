#pragma once

#include <string_view>

#include "treadle/primitives/axis.hpp"

namespace treadle::primitives {

/// Any shape, seen from one of its axes: matrices whose columns run along it.
struct Matrices {
  std::uint64_t count = 1;
  std::uint64_t rows = 1;
  std::uint64_t columns = 1;
};

/// Throws ArgumentError, starting with `name`, unless the shape has the axis and holds that many items.
Matrices matrices_of(std::string_view name, const Axis& axis, std::uint64_t items);

}  // namespace treadle::primitives
