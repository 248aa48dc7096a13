// Sorts are stable. NaN comes last, -0 equals 0, and complex numbers go by their real parts first.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

/// With no axis, the array is flattened first. Indices are int64.
Array sort(const Array& x, OptionalAxis axis = -1, bool descending = false);
Array argsort(const Array& x, OptionalAxis axis = -1, bool descending = false);
/// The indices that sort by the last key, then by the one before it, and so on.
Array lexsort(const std::vector<Array>& keys, std::int64_t axis = -1);

/// The items with each of the `kth` in its sorted place, none greater before it and none less after it.
Array partition(const Array& x, const Shape& kth, OptionalAxis axis = -1);
Array argpartition(const Array& x, const Shape& kth, OptionalAxis axis = -1);

/// Where each value would go in a sorted array: before its equals for "left", and after them for "right". `sorter` is
/// the indices that sort it, if it is not sorted itself.
Array searchsorted(const Array& sorted, const Array& values, std::string_view side = "left",
                   const std::optional<Array>& sorter = {});

// `q` is from 0 to 1, and its axes come first in the result. `method` is "linear", "lower", "higher", "midpoint" or
// "nearest". A NaN makes the result NaN, unless it is skipped, as does having no items.
Array quantile(const Array& x, const Array& q, const Axes& axes = {}, bool keepdims = false,
               std::string_view method = "linear");
Array nanquantile(const Array& x, const Array& q, const Axes& axes = {}, bool keepdims = false,
                  std::string_view method = "linear");
/// The same with `q` from 0 to 100.
Array percentile(const Array& x, const Array& q, const Axes& axes = {}, bool keepdims = false,
                 std::string_view method = "linear");
Array nanpercentile(const Array& x, const Array& q, const Axes& axes = {}, bool keepdims = false,
                    std::string_view method = "linear");
Array median(const Array& x, const Axes& axes = {}, bool keepdims = false);
Array nanmedian(const Array& x, const Axes& axes = {}, bool keepdims = false);

}  // namespace treadle
