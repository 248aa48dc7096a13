// What the functions on signals share.
#pragma once

#include "treadle/ops/axes.hpp"
#include "treadle/primitives/source.hpp"

namespace treadle::ops {

/// `x` as f32 or f64, real or complex. Narrower floats widen, and integers become the default float.
Array as_samples(const Array& x);

/// `x` with so many zeros, or other items by pad()'s mode, before and after it along one axis.
Array padded_along(const Array& x, std::size_t axis, std::int64_t before, std::int64_t after,
                   std::string_view mode = "constant");

/// `x` with `width` more items at each end of its last axis: "zeros", "constant", "even", "odd", or "none" at all.
Array extended(std::string_view caller, const Array& x, std::int64_t width, std::string_view boundary);

/// `x` cropped, or padded with zeros, at the end of an axis.
Array resized(const Array& x, std::size_t axis, std::int64_t length);

/// The type in which arrays of these types are filtered: their common one, as f32 or f64 if the place has that.
ItemType sample_type(ItemType a, ItemType b, const Place& place);

/// For each frequency of a one-sided spectrum of `length` samples: 2 if it also stands for its negative, and else 1.
Array sidedness(std::int64_t length, DType type, const Place& place);

/// What multiplies the results of a Fourier transform of that length, under a `norm`.
double transform_scale(std::string_view caller, std::string_view norm, bool inverse, std::int64_t length);

/// The axes of a transform. If only sides are given, they are the last ones.
std::vector<std::size_t> transformed_axes(std::string_view caller, std::size_t ndim, const std::optional<Shape>& sides,
                                          const Axes& axes);

/// A vector, shaped to broadcast along that axis of `ndim`.
Array along_axis(const Array& vector, std::size_t axis, std::size_t ndim);

/// 0, 1, ... below `count`, each rounded once.
Array numbered(std::int64_t count, ItemType type, const Place& place);

/// A stage's buffer of real or complex items.
Source items_of(const Buffer<>& buffer, ItemType type);

/// The product of the sides from `first` to below `end`.
std::uint64_t items_between(const Shape& shape, std::size_t first, std::size_t end);

}  // namespace treadle::ops
