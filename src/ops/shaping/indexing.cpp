#include "array/record/reference.hpp"
#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/selection.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

/// The int64 coordinates of positions, which are a UIndex and in range.
std::vector<Array> unravelled(const Array& positions, const Shape& shape) {
  static const Formula coordinate("unravel_index",
                                  [](const Value<>& position, const Value<>& stride, const Value<>& side) {
                                    return cast<std::int64_t>(position / stride % side);
                                  });
  if (shape.size() == 1) return {astype(positions, int64)};
  const Shape strides = row_major_strides(shape);
  return make_list(shape.size(), [&](unsigned axis) {
    return coordinate(positions, index_constant(strides[axis]), index_constant(shape[axis]));
  });
}

Array true_positions(const Array& x) {
  const Array mask = astype(with_ndim(x, 1), bool_);
  return where_true(positions_like(mask), mask);
}

/// indices_within() for coordinates, which do not count from the end.
Array coordinates_within(std::string_view caller, const Array& indices, std::int64_t side, Bounds bounds) {
  static const Formula not_negative("index", [](const Value<>& index) {
    check(index >= 0, "index out of bounds: a coordinate is negative");
    return index;
  });
  if (indices.dtype() == bool_) return coordinates_within(caller, astype(indices, uint8), side, bounds);
  if (!is_integer(indices.dtype().part))
    throw TypeError(concat(caller, ": takes integers, not ", indices.dtype().name()));
  const std::optional<IntegerRange> range = indices.known_range();
  const bool may_be_negative = !range || range->least < 0;
  return indices_within(bounds == Bounds::Check && may_be_negative ? not_negative(indices) : indices, side, bounds);
}

}  // namespace
}  // namespace ops

Array Array::operator[](const Subscript& subscript) const { return at({subscript}); }

Array Array::at(const std::vector<Subscript>& subscripts) const {
  if (ops::is_full_mask(*this, subscripts)) return where_true(*this, subscripts[0].array);
  if (ops::is_basic(subscripts))
    return strided_view(*this, ops::select_layout(ArrayLayout::row_major(shape()), subscripts));
  return at_positions(*this, ops::select_positions(*this, subscripts, ops::Bounds::Check).positions);
}

ArrayRef ArrayRef::operator[](const Subscript& subscript) const { return at({subscript}); }

ArrayRef ArrayRef::at(const std::vector<Subscript>& subscripts) const {
  return ops::is_basic(subscripts) ? at_basic(subscripts) : ArrayRef(value().at(subscripts));
}

ArrayRef ArrayRef::at_basic(std::span<const Subscript> subscripts) const {
  if (std::ranges::count(subscripts, Subscript::Kind::Array, &Subscript::kind) != 0) {
    throw ArgumentError("at_basic: a subscript is an array; use at()");
  }
  const lazy::BaseView& own = view();
  ArrayLayout layout = ops::select_layout(own.layout, subscripts);
  // New axes are the only way for part of a valid layout to be invalid.
  if (layout.shape.size() > own.layout.shape.size()) return with_layout(std::move(layout));
  return with({std::move(layout), own.unit, own.type, own.part, own.is_writable});
}

Array take(const Array& x, const Array& indices, OptionalAxis axis, std::string_view mode) {
  if (!axis || x.ndim() == 0) return take(ravel(x), indices, axis.value_or(0), mode);
  const std::size_t along = resolve_axis("take", *axis, x.ndim());
  const ops::Bounds bounds = ops::bounds_named("take", mode, ops::Bounds::Check);
  const Array numbers = indices.dtype() == bool_ ? astype(indices, uint8) : indices;
  return ops::take_unchecked(x, ops::indices_within(numbers, x.shape()[along], bounds), along);
}

Array take_along_axis(const Array& x, const Array& indices, OptionalAxis axis) {
  return at_positions(x, ops::positions_along("take_along_axis", x, indices, axis, ops::Bounds::Check));
}

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) throw ArgumentError("nonzero: needs at least 1 axis");
  return ops::unravelled(ops::true_positions(x), x.capacity());
}

Array flatnonzero(const Array& x) { return astype(ops::true_positions(x), int64); }

Array argwhere(const Array& x) {
  return x.ndim() == 0 ? zeros({flatnonzero(x).size(), 0}, int64, x.place()) : stack(nonzero(x), 1);
}

Array ravel_multi_index(const std::vector<Array>& coordinates, const Shape& shape, std::string_view mode) {
  lazy::size_of_shape("ravel_multi_index", shape);
  if (coordinates.size() != shape.size()) {
    throw ArgumentError(
        concat("ravel_multi_index: ", coordinates.size(), " coordinates for the shape ", shape_text(shape)));
  }
  const ops::Bounds bounds = ops::bounds_named("ravel_multi_index", mode, ops::Bounds::Check);
  const Shape strides = row_major_strides(shape);
  Array position = astype(0, int64);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Array within = ops::coordinates_within("ravel_multi_index", coordinates[axis], shape[axis], bounds);
    position = position + astype(within, int64) * strides[axis];
  }
  return position;
}

std::vector<Array> unravel_index(const Array& indices, const Shape& shape) {
  const std::int64_t size = lazy::size_of_shape("unravel_index", shape);
  return ops::unravelled(ops::coordinates_within("unravel_index", indices, size, ops::Bounds::Check), shape);
}

}  // namespace treadle
