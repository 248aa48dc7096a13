#pragma once

#include <cstdint>
#include <vector>

namespace treadle {

/// One axis of a row-major array.
struct Axis {
  std::vector<std::uint64_t> shape;
  std::size_t number = 0;
};

}  // namespace treadle
