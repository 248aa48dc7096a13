// NumPy's functions that add, remove, choose and turn items. With no axis, an array is flattened first.
#pragma once

#include "treadle/ops/manipulation.hpp"

namespace treadle {

Array append(const Array& x, const Array& values, OptionalAxis axis = {});
/// Along the second axis, with vectors as columns.
Array column_stack(const std::vector<Array>& arrays);
/// Along the third axis, with vectors as rows.
Array dstack(const std::vector<Array>& arrays);

/// NumPy's delete. `places` is indices, or a mask as long as the axis.
Array erase(const Array& x, const Array& places, OptionalAxis axis = {});
/// Puts the values before the places. It waits to check those, and several cost a sort.
Array insert(const Array& x, const Array& places, const Array& values, OptionalAxis axis = {});
/// Repeats the items in row-major order until they fill the shape.
Array resize(const Array& x, const Shape& shape);
/// Without the zeros at the front ("f"), the back ("b") or both ends of each axis. It waits to learn the shape.
ArrayRef trim_zeros(const ArrayRef& x, std::string_view ends = "fb", const Axes& axes = {});
/// The matrix that has the flattened array on diagonal `k`.
Array diagflat(const Array& x, std::int64_t k = 0);

/// The choice of the first condition that is true, or else `otherwise`.
Array select_first(const std::vector<Array>& conditions, const std::vector<Array>& choices, const Array& otherwise = 0);
/// The choice that each index names. `mode` is as for take(), and "raise" waits for the check.
Array choose(const Array& indices, const std::vector<Array>& choices, std::string_view mode = "raise");
/// The slices whose condition is not 0. The condition is a vector, and may be shorter than the axis.
Array compress(const Array& condition, const Array& x, OptionalAxis axis = {});

/// Turns by `k` right angles, from the first of two axes towards the second.
ArrayRef rot90(const ArrayRef& x, std::int64_t k = 1, const Shape& axes = {0, 1});
/// Moves an axis to before `start`.
ArrayRef rollaxis(const ArrayRef& x, std::int64_t axis, std::int64_t start = 0);

/// Eight flags to a uint8, and back. `order` is "big" if the first is the highest bit, or "little". A `count` is the
/// number of bits to give, or if negative the number to leave off.
Array packbits(const Array& x, OptionalAxis axis = {}, std::string_view order = "big");
Array unpackbits(const Array& x, OptionalAxis axis = {}, std::optional<std::int64_t> count = {},
                 std::string_view order = "big");

// The modes of NumPy's pad that compute their items. `widths` is as for pad(), and `lengths` is laid out alike.

/// `statistic` is "maximum", "minimum", "mean" or "median", of that many items at each end, or else of the whole line.
Array pad_with_statistic(const Array& x, const Shape& widths, std::string_view statistic,
                         const std::optional<Shape>& lengths = {});
/// A line from each edge to its end value. `ends` broadcasts to (ndim, 2).
Array pad_with_ramp(const Array& x, const Shape& widths, const Array& ends = 0);
/// The mode "reflect" or "symmetric", with the values reflected about that of the edge too.
Array pad_odd(const Array& x, const Shape& widths, std::string_view mode);

}  // namespace treadle
