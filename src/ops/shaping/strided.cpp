#include "ops/shaping/strided.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ops {

Array coordinates(const Shape& shape, std::size_t axis, const Place& place) {
  ArrayLayout along = {shape, Shape(shape.size())};
  along.strides[axis] = 1;
  return positions_of(along, place);
}

Array indices_on(const Shape& shape, std::size_t axis, const Place& place) {
  if (axis != 0 && axis + 1 == shape.size()) return coordinates(shape, axis, place);
  return positions(joined({shape[axis]}, Shape(shape.size() - axis - 1, 1)), place);
}

Array advanced(const Array& base, const Array& index, std::int64_t stride) {
  static const Formula step("index", [](const Value<>& from, const Value<>& count) { return from + count; });
  static const Formula leap(
      "index", [](const Value<>& from, const Value<>& count, const Value<>& by) { return from + count * by; });
  return stride == 1 ? step(base, index) : leap(base, index, index_constant(stride));
}

Array take_unchecked(const Array& x, const Array& indices, std::size_t axis) {
  if (x.ndim() == 1) return at_positions(x, indices);
  const ArrayLayout all = ArrayLayout::row_major(x.shape());
  ArrayLayout others = {sublist(all.shape, 0, axis), sublist(all.strides, 0, axis)};
  Shape aligned = indices.shape();
  for (const std::int64_t side : aligned) others.append(side, 0);
  for (std::size_t later = axis + 1; later < x.ndim(); ++later) {
    others.append(all.shape[later], all.strides[later]);
    aligned.push_back(1);
  }
  return at_positions(x, advanced(positions_of(others, x.place()), with_shape(indices, aligned), all.strides[axis]));
}

Array sliced(const Array& x, std::size_t axis, const Slice& slice) {
  ArrayLayout part = ArrayLayout::row_major(x.shape());
  part.cut(axis, slice);
  return strided_view(x, part);
}

Array with_ndim(const Array& x, std::size_t ndim) {
  return x.ndim() >= ndim ? x : with_shape(x, joined(Shape(ndim - x.ndim(), 1), x.shape()));
}

Array height_above_diagonal(std::int64_t rows, std::int64_t columns, std::int64_t k, const Place& place) {
  const ItemType type = rows + columns < 1LL << 31 ? int32 : int64;
  const auto along = [&](std::size_t axis) { return astype(coordinates({rows, columns}, axis, place), type); };
  return along(1) - along(0) - std::clamp(k, -rows, columns);
}

}  // namespace treadle::ops
