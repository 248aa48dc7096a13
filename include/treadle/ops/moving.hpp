// Statistics of a window that slides along an axis. Except for the median, the cost does not grow with the window. Each
// result is made of its own window's items alone, so a large item or a NaN affects no other.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

struct MovingWindow {
  std::int64_t length = 1;
  std::int64_t axis = -1;
  /// "valid" has a result for each whole window. The others have one for each item, and cut the window at the ends:
  /// with "trailing" it ends at the item, and with "centered" it has length / 2 items before it.
  std::string_view mode = "valid";
  /// Leaves NaN out. With nothing left, a sum is 0 and the others are NaN.
  bool skips_nan = false;
  /// A window with fewer items, not counting skipped ones, gives NaN. Integers then give the default float.
  std::optional<std::int64_t> least_count{};
};

// Types are those of sum(), mean() and so on. The items are real, except in a sum or a mean.
Array moving_sum(const Array& x, const MovingWindow& window);
Array moving_mean(const Array& x, const MovingWindow& window);
Array moving_min(const Array& x, const MovingWindow& window);
Array moving_max(const Array& x, const MovingWindow& window);
/// `correction` is NumPy's ddof. A window with no more items than that gives NaN.
Array moving_var(const Array& x, const MovingWindow& window, double correction = 0);
Array moving_std(const Array& x, const MovingWindow& window, double correction = 0);
Array moving_median(const Array& x, const MovingWindow& window);

}  // namespace treadle
