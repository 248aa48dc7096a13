// NumPy's functions that only change shape and strides. Given an ArrayRef, each gives a view of the same base wherever
// NumPy does. Given an Array, each gives a value, so assigning to the result never changes the operand.
#pragma once

#include "treadle/array/reference.hpp"
#include "treadle/ops/axes.hpp"

namespace treadle {

/// One side may be -1, for whatever fits. The result is a new base if strides cannot express it.
ArrayRef reshape(const ArrayRef& x, const Shape& shape);
/// The result is a new base unless the items are contiguous.
ArrayRef ravel(const ArrayRef& x);
/// With no axes given, they are reversed.
ArrayRef permute_dims(const ArrayRef& x, const Axes& axes = {});
inline ArrayRef transpose(const ArrayRef& x, const Axes& axes = {}) { return permute_dims(x, axes); }
ArrayRef matrix_transpose(const ArrayRef& x);
ArrayRef swapaxes(const ArrayRef& x, std::int64_t first, std::int64_t second);
ArrayRef moveaxis(const ArrayRef& x, const Axes& source, const Axes& destination);
ArrayRef squeeze(const ArrayRef& x, const Axes& axes = {});
/// The axes are those of the result.
ArrayRef expand_dims(const ArrayRef& x, const Axes& axes);
ArrayRef flip(const ArrayRef& x, const Axes& axes = {});
ArrayRef real(const ArrayRef& x);
/// Of a real array, read-only zeros.
ArrayRef imag(const ArrayRef& x);

std::vector<ArrayRef> unstack(const ArrayRef& x, std::int64_t axis = 0);
/// Into equal parts.
std::vector<ArrayRef> split(const ArrayRef& x, std::int64_t parts, std::int64_t axis = 0);
/// Before each of the indices.
std::vector<ArrayRef> split_at(const ArrayRef& x, const Shape& indices, std::int64_t axis = 0);

// These views are read-only.

ArrayRef broadcast_to(const ArrayRef& x, const Shape& shape);
/// broadcast_arrays() of references. One that has the common shape already stays as it is.
std::vector<ArrayRef> broadcast_views(const std::vector<ArrayRef>& arrays);
/// The window's axes come last.
ArrayRef sliding_window_view(const ArrayRef& x, const Shape& window, const Axes& axes = {});
/// The diagonal's axis comes last.
ArrayRef diagonal(const ArrayRef& x, std::int64_t offset = 0, std::int64_t first = 0, std::int64_t second = 1);

// The same for values.

inline Array reshape(const Array& x, const Shape& shape) { return reshape(ArrayRef(x), shape); }
inline Array ravel(const Array& x) { return reshape(x, {-1}); }
inline Array permute_dims(const Array& x, const Axes& axes = {}) { return permute_dims(ArrayRef(x), axes); }
inline Array transpose(const Array& x, const Axes& axes = {}) { return permute_dims(x, axes); }
inline Array matrix_transpose(const Array& x) { return matrix_transpose(ArrayRef(x)); }
inline Array swapaxes(const Array& x, std::int64_t first, std::int64_t second) {
  return swapaxes(ArrayRef(x), first, second);
}
inline Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  return moveaxis(ArrayRef(x), source, destination);
}
inline Array squeeze(const Array& x, const Axes& axes = {}) { return squeeze(ArrayRef(x), axes); }
inline Array expand_dims(const Array& x, const Axes& axes) { return expand_dims(ArrayRef(x), axes); }
inline Array flip(const Array& x, const Axes& axes = {}) { return flip(ArrayRef(x), axes); }
inline std::vector<Array> unstack(const Array& x, std::int64_t axis = 0) {
  return values_of(unstack(ArrayRef(x), axis));
}
inline std::vector<Array> split(const Array& x, std::int64_t parts, std::int64_t axis = 0) {
  return values_of(split(ArrayRef(x), parts, axis));
}
inline std::vector<Array> split_at(const Array& x, const Shape& indices, std::int64_t axis = 0) {
  return values_of(split_at(ArrayRef(x), indices, axis));
}
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
inline Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes = {}) {
  return sliding_window_view(ArrayRef(x), window, axes);
}
inline Array diagonal(const Array& x, std::int64_t offset = 0, std::int64_t first = 0, std::int64_t second = 1) {
  return diagonal(ArrayRef(x), offset, first, second);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes);

}  // namespace treadle
