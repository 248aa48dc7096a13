// Distinct values, in sorted order, and histograms. How many values there are stays on the device.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

/// Each costs nothing unless it is used.
struct Unique {
  Array values;
  Array indices;  ///< Of each value's first occurrence.
  Array inverse;  ///< Each item's place among the values.
  Array counts;   ///< How often each value occurs.
};

/// With an axis, the distinct slices along it, whose number is read back. With `equal_nan` all NaNs are one value.
Unique unique_all(const Array& x, OptionalAxis axis = {}, bool equal_nan = false);
/// The values and their counts alone, for which no indices are sorted.
std::pair<Array, Array> unique_counts(const Array& x, bool equal_nan = false);
/// The values alone, which is cheaper.
Array unique_values(const Array& x, bool equal_nan = false);
/// NumPy's, in which all NaNs are one value.
inline Array unique(const Array& x) { return unique_values(x, true); }

/// Whether each item is among the candidates, or with `invert` is not.
Array isin(const Array& x, const Array& candidates, bool invert = false);
/// The distinct values that are in either, in both, only in `a`, or in just one. The operands are flattened.
Array union1d(const Array& a, const Array& b);
Array intersect1d(const Array& a, const Array& b);
Array setdiff1d(const Array& a, const Array& b);
Array setxor1d(const Array& a, const Array& b);

/// How often each integer from 0 up occurs, or the sum of its weights. The greatest is read back.
Array bincount(const Array& x, const std::optional<Array>& weights = {}, std::int64_t least_length = 0);

/// `edges` has one more than `counts`, which are int64 unless there are weights or they are a density.
struct Histogram {
  Array counts;
  Array edges;
};

/// `bins` is the edges, or the number of even bins over `range`, which is two numbers. Without a range, the least and
/// greatest items are read back. The last bin includes its end.
Histogram histogram(const Array& x, const Array& bins = 10, const std::optional<std::vector<double>>& range = {},
                    const std::optional<Array>& weights = {}, bool density = false);

}  // namespace treadle
