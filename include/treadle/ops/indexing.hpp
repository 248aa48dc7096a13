// NumPy's indexing. An index that is out of range throws IndexError before an assignment writes anything. In a read it
// throws at once if it came from the host, and otherwise throws ExecutionError when the result is read.
#pragma once

#include "treadle/array/reference.hpp"
#include "treadle/ops/axes.hpp"

namespace treadle {

/// Python's None: a new axis of size 1.
struct NewAxis {};
inline constexpr NewAxis newaxis;
/// As many whole axes as the other subscripts leave.
struct Ellipsis {};
inline constexpr Ellipsis ellipsis;

/// One entry between NumPy's brackets: `x.at({1, Slice{2, 5}, newaxis})` is `x[1, 2:5, None]`.
class Subscript {
 public:
  enum class Kind : std::uint8_t { Integer, Slice, NewAxis, Ellipsis, Array };

  Subscript(std::integral auto index) : kind(Kind::Integer), index(static_cast<std::int64_t>(index)) {}
  /// As in NumPy, a bool is a mask with no axes and not the index 0 or 1.
  Subscript(bool flag) : Subscript(Array(flag)) {}
  Subscript(const Slice& slice) : kind(Kind::Slice), slice(slice) {}
  Subscript(NewAxis /*unused*/) : kind(Kind::NewAxis) {}
  Subscript(Ellipsis /*unused*/) : kind(Kind::Ellipsis) {}
  /// Integers, or a mask.
  Subscript(Array array) : kind(Kind::Array), array(std::move(array)) {}
  Subscript(const ArrayRef& array) : Subscript(array.value()) {}

  Kind kind;  ///< Says which of the next three holds it, if any.
  std::int64_t index = 0;
  Slice slice;
  Array array;
};

/// `mode` is what becomes of an index out of range: "raise", "wrap" or "clip".
Array take(const Array& x, const Array& indices, OptionalAxis axis = {}, std::string_view mode = "raise");
/// `indices` has as many axes as `x`, as argsort() gives them.
Array take_along_axis(const Array& x, const Array& indices, OptionalAxis axis = -1);
/// Assigns at positions in row-major order. The values repeat if they are too few.
void put(Array& x, const Array& indices, const Array& values, std::string_view mode = "raise");
void put(const ArrayRef& x, const Array& indices, const Array& values, std::string_view mode = "raise");
/// Assigns to the items that take_along_axis() would give.
void put_along_axis(Array& x, const Array& indices, const Array& values, OptionalAxis axis);
void put_along_axis(const ArrayRef& x, const Array& indices, const Array& values, OptionalAxis axis);
/// Combines each selected item with its value, once for each time that it is selected, as NumPy's ufunc.at does. `op`
/// is "sum", "prod", "min" or "max", or for bools "any" or "all". The items are real.
void combine_at(const ArrayRef& x, const std::vector<Subscript>& subscripts, const Array& values, std::string_view op);

/// The coordinates of the items that are not 0, as an int64 array for each axis. They share a count on the device.
std::vector<Array> nonzero(const Array& x);
/// The same as positions in row-major order.
Array flatnonzero(const Array& x);
/// The same as rows, whose number is read back.
Array argwhere(const Array& x);

/// From coordinates to positions in row-major order, and back. `mode` is as for take().
Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape, std::string_view mode = "raise");
std::vector<Array> unravel_index(const Array& indices, const Shape& shape);

}  // namespace treadle
