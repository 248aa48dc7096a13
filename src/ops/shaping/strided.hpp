// Positions as arrays, from which views, gathers and assignments are all made.
#pragma once

#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/ops/indexing.hpp"

namespace treadle::ops {

/// The remainder that is not negative.
constexpr std::int64_t cycled(std::int64_t index, std::int64_t period) { return (index % period + period) % period; }

/// Each item's coordinate along one axis, as a UIndex.
Array coordinates(const Shape& shape, std::size_t axis, const Place& place);

/// The same in an array that broadcasts to the shape, for a formula of positions. A formula of the last axis is not
/// left small enough to be stored as a table, which would hide from the CPU's loops that it is linear piece by piece.
Array indices_on(const Shape& shape, std::size_t axis, const Place& place);

/// base + index * stride, for arrays of UIndex.
Array advanced(const Array& base, const Array& index, std::int64_t stride);

/// take() for indices that are a UIndex and in range.
Array take_unchecked(const Array& x, const Array& indices, std::size_t axis);

Array sliced(const Array& x, std::size_t axis, const Slice& slice);

/// `x` with axes of 1 in front, up to `ndim`.
Array with_ndim(const Array& x, std::size_t ndim);

/// column - row - k for each item of a matrix, as a signed integer: 0 on diagonal `k`, and positive above it.
Array height_above_diagonal(std::int64_t rows, std::int64_t columns, std::int64_t k, const Place& place);

}  // namespace treadle::ops
