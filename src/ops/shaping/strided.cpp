#include "ops/shaping/strided.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ops {

void Strided::append(std::int64_t side, std::int64_t stride) {
  shape.push_back(side);
  strides.push_back(stride);
}

void Strided::erase(std::size_t axis) {
  shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  strides.erase(strides.begin() + static_cast<std::ptrdiff_t>(axis));
}

void Strided::cut(std::size_t axis, const Slice& slice) {
  if (slice.step == 0) throw ArgumentError("slice step cannot be zero");
  const std::int64_t side = shape[axis];
  const std::int64_t step = std::clamp(slice.step, -side - 1, side + 1);
  const std::int64_t lowest = step < 0 ? -1 : 0;
  const std::int64_t highest = lowest + side;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
    return given ? std::clamp(*given < 0 ? *given + side : *given, lowest, highest) : otherwise;
  };
  const std::int64_t start = bound(slice.start, step < 0 ? highest : lowest);
  const std::int64_t stop = bound(slice.stop, step < 0 ? lowest : highest);
  const std::int64_t distance = step < 0 ? start - stop : stop - start;
  shape[axis] = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  if (shape[axis] > 0) offset += start * strides[axis];
  if (shape[axis] > 1) strides[axis] *= step;
}

Array Strided::positions(const Place& place) const {
  if (std::ranges::count(shape, 0) != 0) return treadle::positions(shape, place);
  std::int64_t last = offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    last += std::max<std::int64_t>(0, (shape[axis] - 1) * strides[axis]);
  return view(treadle::positions({last + 1}, place));
}

Array coordinates(const Shape& shape, std::size_t axis, const Place& place) {
  Strided along = {shape, Shape(shape.size())};
  along.strides[axis] = 1;
  return along.positions(place);
}

Array advanced(const Array& base, const Array& index, std::int64_t stride) {
  static const Formula step("index", [](const Value<>& from, const Value<>& count) { return from + count; });
  static const Formula leap(
      "index", [](const Value<>& from, const Value<>& count, const Value<>& by) { return from + count * by; });
  return stride == 1 ? step(base, index) : leap(base, index, index_constant(stride));
}

Array take_unchecked(const Array& x, const Array& indices, std::size_t axis) {
  if (x.ndim() == 1) return at_positions(x, indices);
  const Strided all = Strided::over(x.shape());
  Strided others = {sublist(all.shape, 0, axis), sublist(all.strides, 0, axis)};
  Shape aligned = indices.shape();
  for (const std::int64_t side : aligned) others.append(side, 0);
  for (std::size_t later = axis + 1; later < x.ndim(); ++later) {
    others.append(all.shape[later], all.strides[later]);
    aligned.push_back(1);
  }
  return at_positions(x, advanced(others.positions(x.place()), with_shape(indices, aligned), all.strides[axis]));
}

Array sliced(const Array& x, std::size_t axis, const Slice& slice) {
  Strided part = Strided::over(x.shape());
  part.cut(axis, slice);
  return part.view(x);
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
