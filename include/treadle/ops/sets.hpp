// Distinct values, in sorted order, and histograms. How many values there are stays on the device.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

/// Each costs nothing unless it is used.
struct Unique {
  Array values;
  Array indices;  ///< Of each value's first occurrence.
  Array inverse;  ///< Each item's place among the values.
  Array counts;
};

/// With an axis, the distinct slices along it, whose number is read back. With `equal_nan` all NaNs are one value.
Unique unique_all(const Array& x, OptionalAxis axis = {}, bool equal_nan = false);
/// The values alone, which is cheaper.
Array unique_values(const Array& x, bool equal_nan = false);
inline Array unique(const Array& x) { return unique_values(x, true); }

Array isin(const Array& x, const Array& candidates, bool invert = false);
Array union1d(const Array& a, const Array& b);
Array intersect1d(const Array& a, const Array& b);
Array setdiff1d(const Array& a, const Array& b);
Array setxor1d(const Array& a, const Array& b);

/// How often each integer from 0 up occurs, or the sum of its weights. The greatest is read back.
Array bincount(const Array& x, const std::optional<Array>& weights = {}, std::int64_t least_length = 0);

struct Histogram {
  Array counts;
  Array edges;
};

/// `bins` is the edges, or the number of even bins over `range`, which is two numbers. Without a range, the least and
/// greatest items are read back. The last bin includes its end.
Histogram histogram(const Array& x, const Array& bins = 10, const std::optional<std::vector<double>>& range = {},
                    const std::optional<Array>& weights = {}, bool density = false);

}  // namespace treadle
