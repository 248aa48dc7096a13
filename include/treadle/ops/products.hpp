// NumPy's products, for every type. Views are read in place, and elementwise work on a result fuses into its kernel.
#pragma once

#include "treadle/ops/axes.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle {

/// Over the last two axes; the others broadcast. A vector is a row on the left and a column on the right.
Array matmul(const Array& a, const Array& b);
/// Sums over each pair of axes. The result has the other axes of `a`, and then those of `b`.
Array tensordot(const Array& a, const Array& b, const Shape& a_axes, const Shape& b_axes);
/// Pairs the last axes of `a` with the first of `b`.
Array tensordot(const Array& a, const Array& b, std::int64_t axes = 2);
/// Sums over the last axis of `a` and the last but one of `b`.
Array dot(const Array& a, const Array& b);
/// Sums over the last axis of each.
Array inner(const Array& a, const Array& b);
/// Of the flattened arrays.
Array outer(const Array& a, const Array& b);
/// Of vectors of 3 along an axis of each.
Array cross(const Array& a, const Array& b, std::int64_t axis = -1);
/// The sum() of a diagonal(), so by default over the first two axes.
Array trace(const Array& x, std::int64_t offset = 0, std::int64_t first = 0, std::int64_t second = 1,
            OptionalType type = {});

}  // namespace treadle
