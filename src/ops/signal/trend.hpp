#pragma once

#include "treadle/array/array.hpp"

namespace treadle::ops {

/// The fit of each line along an array's last axis, which its members keep with a side of 1.
struct Trend {
  /// `kind` is "constant" or "linear". Throws ArgumentError, starting with `caller`, for another.
  Trend(std::string_view caller, const Array& lines, std::string_view kind);

  /// Of the lines that were fitted.
  Array residuals(const Array& lines) const;

  /// Each line's mean is the sum of these two. The line less its pivot is exact for a small signal on a large offset,
  /// and the level is what rounding left out of the pivot. A pivot is finite if its line is.
  Array pivot;
  Array level;
  std::optional<Array> slope;
};

}  // namespace treadle::ops
