// Arrays whose items are another's, found by position. A position is an item's number in row-major order. All of these
// are lazy, copy nothing, and fuse.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle {

/// Python's start:stop:step. `Slice{}` is a whole axis, and `Slice{.step = -1}` reverses it.
struct Slice {
  std::optional<std::int64_t> start{};
  std::optional<std::int64_t> stop{};
  std::int64_t step = 1;
};

/// An affine map from the coordinates of a shape to positions: offset + sum(coordinate * stride).
struct ArrayLayout {
  Shape shape{};
  Shape strides{};
  std::int64_t offset = 0;

  /// Gives each item its own position.
  static ArrayLayout row_major(const Shape& shape);

  void append(std::int64_t length, std::int64_t stride);
  void erase(std::size_t axis);
  /// Narrows an axis to a slice of it. Throws ArgumentError for a step of 0.
  void cut(std::size_t axis, const Slice& slice);

  std::int64_t size() const;
  /// The lowest and the highest position. The layout is not empty.
  std::int64_t lowest() const;
  std::int64_t highest() const;
  /// Whether the positions, in row-major order, go up by 1.
  bool is_contiguous() const;
  /// Whether all coordinates give one position.
  bool is_one_item() const;
  /// The axes that are longer than 1, by descending size of stride.
  std::vector<std::size_t> axes_by_stride() const;
  /// Whether each stride is larger than all that the smaller ones span. Then no position comes twice, and a position's
  /// coordinates can be found by division. Slices and transposes are nested, and broadcasts and sliding windows are
  /// not.
  bool is_nested() const;
  /// True only if no position is in both. It may give false for interleaved layouts that are in fact disjoint.
  bool is_disjoint_from(const ArrayLayout& other) const;

  /// The same positions in the same order, with as few axes as that takes.
  ArrayLayout merged() const;
  /// The same positions in the same order under another shape of the same size, if strides can express that.
  std::optional<ArrayLayout> reshaped(const Shape& wanted) const;
  /// This layout's positions taken as row-major positions of `inner`, as one layout, if strides can express that.
  std::optional<ArrayLayout> through(const ArrayLayout& inner) const;
  /// Of a nested layout: for its items taken by ascending position, their row-major positions in its shape.
  ArrayLayout inverse() const;

  bool operator==(const ArrayLayout&) const = default;
};

/// The item at each coordinate is `array`'s at the layout's position. Positions count the items of `array` in row-major
/// order, however it is stored. Throws ArgumentError if one is out of range.
Array strided_view(const Array& array, const ArrayLayout& layout);
inline Array strided_view(const Array& array, const Shape& shape, const Shape& strides, std::int64_t offset = 0) {
  return strided_view(array, ArrayLayout{shape, strides, offset});
}

/// The strides of positions in a shape.
Shape row_major_strides(const Shape& shape);

/// The same items in the same order. A view of one axis as one axis stays counted.
Array with_shape(const Array& array, const Shape& shape);

/// Repeats it along axes of size 1, and along new ones in front.
Array broadcast_to(const Array& array, const Shape& shape);

/// The layout that repeats `layout` in that way. Throws ArgumentError if it does not fit the shape.
ArrayLayout broadcast_layout(const ArrayLayout& layout, const Shape& shape);

/// Each item's own position, as a DType::UIndex, which a Formula may take or give. A UIndex is unsigned and may have
/// only 32 bits, so cast it before arithmetic that leaves the range of positions.
Array positions(const Shape& shape, const Place& place);
/// The positions that a layout gives, likewise.
Array positions_of(const ArrayLayout& layout, const Place& place);
/// The same with another array's shape, count and place.
Array positions_like(const Array& array);
/// A size or a position as an operand of such a formula.
Array index_constant(std::int64_t number);

/// `array`'s item at each of the positions, which are integers or a UIndex. It has their shape and count. A position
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
