#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

/// For each index of a padded axis, the one that it copies.
Array padding_indices(std::string_view mode, std::int64_t before, std::int64_t side, const Array& index) {
  using Number = const Value<>&;
  static const Formula clamp(
      "pad", [](Number at, Number first, Number last) { return minimum(maximum(at, first) - first, last); });
  static const Formula fold("pad", [](Number at, Number phase, Number period, Number end, Number mirror) {
    const Value<> turn = (at + phase) % period;
    return select(turn < end, turn, mirror - turn);
  });
  if (mode == "constant" || mode == "edge" || side == 1)
    return clamp(index, index_constant(before), index_constant(std::max<std::int64_t>(side - 1, 0)));
  const std::int64_t mirror = 2 * side - (mode == "reflect" ? 2 : 1);
  const std::int64_t period = mode == "wrap" ? side : mirror + (mode == "reflect" ? 0 : 1);
  return fold(index, index_constant(cycled(-before, period)), index_constant(period), index_constant(side),
              index_constant(mirror));
}

/// Each item's index along an axis, in an array that broadcasts to the shape.
Array indices_on(const Shape& shape, std::size_t axis, const Place& place) {
  return positions(joined({shape[axis]}, Shape(shape.size() - axis - 1, 1)), place);
}

Array is_before(const Array& index, std::int64_t bound) {
  static const Formula below("pad", [](const Value<>& at, const Value<>& end) { return at < end; });
  return below(index, index_constant(bound));
}

}  // namespace
}  // namespace ops

// One gather serves all axes. Constants then cover the borders, and those of later axes take the corners.
Array pad(const Array& x, const Shape& widths, std::string_view mode, const Array& values) {
  if (mode != "constant" && mode != "edge" && mode != "reflect" && mode != "symmetric" && mode != "wrap") {
    throw ArgumentError(
        concat("pad: the mode '", mode, "' is not supported; use constant, edge, reflect, symmetric or wrap"));
  }
  const bool fits = widths.size() == 1 || widths.size() == 2 || widths.size() == 2 * x.ndim();
  if (!fits || std::ranges::any_of(widths, [](std::int64_t width) { return width < 0 || width > Array::most_items; })) {
    throw ArgumentError(
        concat("pad: the widths ", shape_text(widths), " do not suit an array of dimension ", x.ndim()));
  }
  const auto width = [&](std::size_t axis, std::size_t end) { return widths[(2 * axis + end) % widths.size()]; };
  const ArrayLayout own = ArrayLayout::row_major(x.shape());
  const Shape shape =
      make_list(x.ndim(), [&](unsigned axis) { return width(axis, 0) + own.shape[axis] + width(axis, 1); });
  lazy::size_of_shape("pad", shape);
  ArrayLayout unpadded = {shape, own.strides};
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == own.shape[axis]) continue;
    if (own.shape[axis] == 0 && mode != "constant") {
      throw ArgumentError(concat("pad: the mode '", mode, "' cannot extend axis ", axis, ", which is empty"));
    }
    axes.push_back(axis);
    unpadded.strides[axis] = 0;
  }
  Array position = positions_of(unpadded, x.place());
  for (const std::size_t axis : axes) {
    const Array index = ops::indices_on(shape, axis, x.place());
    position =
        ops::advanced(position, ops::padding_indices(mode, width(axis, 0), own.shape[axis], index), own.strides[axis]);
  }
  Array padded = at_positions(x, position);
  if (mode != "constant") return padded;

  const Array fills = ops::as_item_of("pad", values, x.dtype());
  for (const std::size_t axis : axes) {
    const auto fill = [&](std::size_t end) {
      return fills.ndim() == 0 ? fills : broadcast_to(fills, {std::ssize(shape), 2}).at({axis, end});
    };
    const Array index = ops::indices_on(shape, axis, x.place());
    const Array ended = where(ops::is_before(index, shape[axis] - width(axis, 1)), padded, fill(1));
    padded = where(ops::is_before(index, width(axis, 0)), fill(0), ended);
  }
  return padded;
}

}  // namespace treadle
