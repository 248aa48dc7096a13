// Double-word arithmetic in kernels: twice the precision of f32 or f64, on any device that has the type. It must not
// be relaxed().
#pragma once

#include <optional>

#include "treadle/lang/operators.hpp"

namespace treadle::signal {

/// The number high + low. `high` is what plain arithmetic gives, infinities and NaN included, and `low` gathers its
/// rounding errors.
struct DoubleWord {
  Value<> high;
  std::optional<Value<>> low{};  ///< 0 if there is none.

  /// The same number with the nearest float as `high`, and always a `low`. One that is not finite has a `low` of 0.
  DoubleWord normalized() const;

  DoubleWord operator-() const;
  DoubleWord operator+(const DoubleWord& other) const;
  DoubleWord operator*(const DoubleWord& other) const;
};

}  // namespace treadle::signal
