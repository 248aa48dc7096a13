// What the functions on signals share.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::ops {

/// `x` as f32 or f64, real or complex. Narrower floats widen, and integers become the default float.
Array as_samples(const Array& x);

/// `x` with so many zeros, or other items by pad()'s mode, before and after it along one axis.
Array padded_along(const Array& x, std::size_t axis, std::int64_t before, std::int64_t after,
                   std::string_view mode = "constant");

/// `x` cropped, or padded with zeros, at the end of an axis.
Array resized(const Array& x, std::size_t axis, std::int64_t length);

/// The product of the sides from `first` to below `end`.
std::uint64_t items_between(const Shape& shape, std::size_t first, std::size_t end);

}  // namespace treadle::ops
