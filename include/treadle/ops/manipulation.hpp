// Arrays made of other arrays' items, with NumPy's meanings. All are lazy and fuse, and none copies until a result is
// needed. Each gives a value, so assigning to it never changes its operand.
#pragma once

#include "treadle/ops/views.hpp"

namespace treadle {

/// With no axis, the arrays are flattened first. Up to four fuse, and more are copied with a launch each.
Array concatenate(const std::vector<Array>& arrays, OptionalAxis axis = 0);
inline Array concat(const std::vector<Array>& arrays, OptionalAxis axis = 0) { return concatenate(arrays, axis); }
Array stack(const std::vector<Array>& arrays, std::int64_t axis = 0);
Array hstack(const std::vector<Array>& arrays);
Array vstack(const std::vector<Array>& arrays);

/// One shift serves all the axes. With no axes, the items roll in row-major order.
Array roll(const Array& x, const Shape& shifts, const Axes& axes = {});
Array tile(const Array& x, const Shape& repetitions);
/// `counts` is one integer, or one for each index of the axis. The sum of several is read back.
Array repeat(const Array& x, const Array& counts, OptionalAxis axis = {});

/// `widths` has one number for all sides, a pair for before and after every axis, or a pair for each axis. `mode` is
/// "constant", "edge", "reflect", "symmetric" or "wrap". The first takes `values`, which broadcast to (ndim, 2).
Array pad(const Array& x, const Shape& widths, std::string_view mode = "constant", const Array& values = false);

/// A matrix's diagonal `k`, or the matrix that has a vector there.
Array diag(const Array& x, std::int64_t k = 0);
/// Zeros above, or below, diagonal `k` of the last two axes.
Array tril(const Array& x, std::int64_t k = 0);
Array triu(const Array& x, std::int64_t k = 0);
Array kron(const Array& a, const Array& b);

}  // namespace treadle
