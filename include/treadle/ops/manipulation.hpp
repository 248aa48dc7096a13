// Arrays made of other arrays' items, with NumPy's meanings. All are lazy and fuse, and none copies until a result is
// needed. Each gives a value, so assigning to it never changes its operand.
#pragma once

#include "treadle/array/layout.hpp"
#include "treadle/ops/axes.hpp"

namespace treadle {

/// One side may be -1, for whatever fits.
Array reshape(const Array& x, const Shape& shape);
Array ravel(const Array& x);
/// With no axes given, they are reversed.
Array permute_dims(const Array& x, const Axes& axes = {});
inline Array transpose(const Array& x, const Axes& axes = {}) { return permute_dims(x, axes); }
Array matrix_transpose(const Array& x);
Array swapaxes(const Array& x, std::int64_t first, std::int64_t second);
Array moveaxis(const Array& x, const Axes& source, const Axes& destination);
Array squeeze(const Array& x, const Axes& axes = {});
/// The axes are those of the result.
Array expand_dims(const Array& x, const Axes& axes);
Array flip(const Array& x, const Axes& axes = {});
Shape broadcast_shapes(const std::vector<Shape>& shapes);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
/// The window's axes come last.
Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes = {});
/// The diagonal's axis comes last.
Array diagonal(const Array& x, std::int64_t offset = 0, std::int64_t first = 0, std::int64_t second = 1);

std::vector<Array> unstack(const Array& x, std::int64_t axis = 0);
/// Into equal parts.
std::vector<Array> split(const Array& x, std::int64_t parts, std::int64_t axis = 0);
/// Before each of the indices.
std::vector<Array> split_at(const Array& x, const Shape& indices, std::int64_t axis = 0);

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
