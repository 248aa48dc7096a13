#pragma once

#include "treadle/array/array.hpp"

namespace treadle::ops {

/// The fit of each line along an array's last axis, which its members keep with a side of 1.
struct Trend {
  /// `kind` is "constant" or "linear". Throws ArgumentError, starting with `caller`, for another.
  Trend(std::string_view caller, const Array& lines, std::string_view kind);

  Array residuals() const;

  /// Each line less its first item. That is exact for a small signal on a large offset, and its mean would not be.
  Array lowered;
  Array level;
  std::optional<Array> slope;
};

}  // namespace treadle::ops
