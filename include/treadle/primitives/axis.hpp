#pragma once

#include <cstdint>
#include <vector>

namespace treadle {

/// One axis of a row-major array.
struct Axis {
  std::vector<std::uint64_t> shape;
  std::size_t number = 0;  ///< Its position in the shape, from 0.

  /// Whether every other axis has one item.
  bool is_one_line() const {
    for (std::size_t k = 0; k < shape.size(); ++k) {
      if (k != number && shape[k] != 1) return false;
    }
    return true;
  }
};

}  // namespace treadle
