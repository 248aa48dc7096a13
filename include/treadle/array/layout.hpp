// Arrays whose items are another's, found by position. A position is an item's number in row-major order. All of these
// are lazy, copy nothing, and fuse.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// The item at each coordinate is `array`'s at the position offset + sum(coordinate * stride). The strides are those
/// of `array` in row-major order, however it is stored. Throws ArgumentError if a position is out of range.
Array strided_view(const Array& array, const Shape& shape, const Shape& strides, std::int64_t offset = 0);

/// The strides of positions in a shape.
Shape row_major_strides(const Shape& shape);

/// The same items in the same order. A view of one axis as one axis stays counted.
Array with_shape(const Array& array, const Shape& shape);

/// Repeats it along axes of size 1, and along new ones in front.
Array broadcast_to(const Array& array, const Shape& shape);

/// Each item's own position, as a DType::Index, which a Formula may take or give. An Index is unsigned and may have
/// only 32 bits, so cast it before arithmetic that leaves the range of positions.
Array positions(const Shape& shape, const Place& place);
/// The same with another array's shape, count and place.
Array positions_like(const Array& array);
/// A size or a position as an operand of such a formula.
Array index_constant(std::int64_t number);

/// `array`'s item at each of the positions, which are integers or an Index. It has their shape and count. A position
/// out of range gives the last item, or 0 if there is none, so check those that come from a user.
Array at_positions(const Array& array, const Array& positions);

/// The items where a mask of the same shape is true, in one axis. Their count stays on the device, and is shared by all
/// that one mask selects.
Array where_true(const Array& array, const Array& mask);

/// The number of items as a uint64 with no axes, without waiting for it.
Array item_count(const Array& array);

/// The first `count` items of an array's capacity, as a counted array. `count` is a uint64 with no axes.
Array first_items(const Array& array, const Array& count);

}  // namespace treadle
