#include "ops/shaping/padding.hpp"

#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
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

Array is_before(const Array& index, std::int64_t bound) {
  static const Formula below("pad", [](const Value<>& at, const Value<>& end) { return at < end; });
  return below(index, index_constant(bound));
}

// One gather serves all axes. Constants then cover the borders, and those of later axes take the corners.
Array gather_padded(const Array& x, const Shape& widths, std::string_view mode, const Array& values) {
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
    const Array index = indices_on(shape, axis, x.place());
    position = advanced(position, padding_indices(mode, width(axis, 0), own.shape[axis], index), own.strides[axis]);
  }
  Array padded = at_positions(x, position);
  if (mode != "constant") return padded;

  const Array fills = as_item_of("pad", values, x.dtype());
  for (const std::size_t axis : axes) {
    const auto fill = [&](std::size_t end) {
      return fills.ndim() == 0 ? fills : broadcast_to(fills, {std::ssize(shape), 2}).at({axis, end});
    };
    const Array index = indices_on(shape, axis, x.place());
    const Array ended = where(is_before(index, shape[axis] - width(axis, 1)), padded, fill(1));
    padded = where(is_before(index, width(axis, 0)), fill(0), ended);
  }
  return padded;
}

/// A gather fuses into its reader, but works out the position of every item. Where the last axis is a few channels, no
/// loop is long enough to share that work, and copying whole rows is many times faster.
bool is_faster_to_copy(const Array& x, const Shape& padded) {
  constexpr std::int64_t most_channels = 8;
  constexpr std::int64_t least_items = 1 << 16;
  return x.size() >= least_items && x.shape().back() <= most_channels && padded != x.shape() &&
         padded.back() == x.shape().back();
}

}  // namespace

std::vector<Subscript> unpadded_part(const Shape& shape, const Shape& widths) {
  return make_list(shape.size(), [&](std::size_t axis) {
    const std::int64_t before = widths[2 * axis % widths.size()];
    return Subscript(Slice{before, before + shape[axis]});
  });
}

}  // namespace ops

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
  Array gathered = ops::gather_padded(x, widths, mode, values);
  const Shape shape = gathered.shape();
  if (!ops::is_faster_to_copy(x, shape)) return gathered;

  const ArrayRef padded(empty(shape, x.dtype(), gathered.place()));
  const std::vector<Subscript> inside = ops::unpadded_part(x.shape(), widths);
  padded.set(inside, x);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t before = widths[2 * axis % widths.size()];
    for (const auto& [start, stop] : {std::pair(std::int64_t{0}, before), {before + x.shape()[axis], shape[axis]}}) {
      if (start == stop) continue;
      std::vector<Subscript> border(shape.size(), Slice{});
      border[axis] = Slice{start, stop};
      // A gather that several borders shared would be stored whole.
      padded.set(border, ops::gather_padded(x, widths, mode, values).at(border));
    }
  }
  return padded;
}

}  // namespace treadle
