// The squared distance is a sum over the axes, so its least value is found along one axis at a time.
#include <cmath>
#include <limits>

#include "ops/image/arguments.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/algorithms/image/regions.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/ndimage.hpp"

namespace treadle::ndimage {
namespace {

/// The coordinate of the nearest true item along the axis, the earlier of two, or -1.
Array nearest_flag(const Array& flags, const Array& own, std::int64_t axis) {
  constexpr std::int32_t none = std::numeric_limits<std::int32_t>::max();
  const Array before = cummax(where(flags, own, -1), axis);
  const Array after = flip(cummin(flip(where(flags, own, none), axis), axis), axis);
  return where(after == none || (before >= 0 && own - before <= after - own), before, after);
}

/// The coordinates that are chosen, and their costs.
std::vector<Array> cheapest_along(const Array& costs, std::size_t axis, double spacing) {
  const auto work = [length = costs.shape()[axis], inner = ops::items_between(costs.shape(), axis + 1, costs.ndim()),
                     spacing](Stream& stream, const StageData& data) {
    image::nearest_along(stream, data.inputs[0], length, inner, spacing, data.outputs[0].reinterpret<std::uint32_t>(),
                         data.outputs[1]);
  };
  return run_stage({.name = "distance_transform",
                    .inputs = {costs},
                    .outputs = {{costs.shape(), int32}, {costs.shape(), costs.dtype()}},
                    .work = work,
                    .passes = 16});
}

/// For each item, that of `x` whose coordinate along the axis is the one chosen.
Array at_chosen(const Array& x, const Array& chosen, std::size_t axis) {
  ArrayLayout lines = ArrayLayout::row_major(x.shape());
  const std::int64_t stride = std::exchange(lines.strides[axis], 0);
  return at_positions(x, ops::advanced(positions_of(lines, x.place()), astype(chosen, DType::UIndex), stride));
}

}  // namespace

std::pair<Array, Array> distance_transform_edt(const Array& x, const std::vector<double>& spacings) {
  const char* const caller = "distance_transform_edt";
  const Array is_background = !ops::with_ndim(x, 1);
  const Shape& shape = is_background.shape();
  const std::vector<double> each = for_each_axis(caller, "spacings", spacings, shape.size());
  if (!std::ranges::all_of(each, [](double spacing) { return std::isfinite(spacing); }))
    throw ArgumentError(concat(caller, ": the sampling must be finite"));
  if (std::ranges::max(shape) >= std::numeric_limits<std::int32_t>::max())
    throw UnsupportedError(concat(caller, ": an axis must have under 2^31 - 1 items"));
  const ItemType real = x.place().default_float();
  const auto own = [&](std::size_t axis) { return astype(ops::coordinates(shape, axis, x.place()), int32); };
  const auto squared = [&](const Array& to, std::size_t axis) {
    return square(astype(to - own(axis), real) * each[axis]);
  };

  std::size_t first = 0;
  while (first + 1 < shape.size() && shape[first] == 1) ++first;
  std::vector<Array> nearest(first, zeros(shape, int32, x.place()));
  nearest.push_back(nearest_flag(is_background, own(first), static_cast<std::int64_t>(first)));
  Array costs = where(nearest[first] < 0, std::numeric_limits<double>::infinity(), squared(nearest[first], first));
  for (std::size_t axis = first + 1; axis < shape.size(); ++axis) {
    const std::vector<Array> found = cheapest_along(costs, axis, each[axis]);
    const Array& chosen = found[0];
    costs = found[1];
    for (std::size_t earlier = first; earlier < axis; ++earlier)
      nearest[earlier] = at_chosen(nearest[earlier], chosen, axis);
    nearest.push_back(chosen);
  }

  // With no background at all, SciPy measures from the point before the first item along the first axis.
  const Array is_lost = isinf(costs);
  Array from_outside = squared(-1, 0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    nearest[axis] = where(is_lost, axis == 0 ? -1 : 0, nearest[axis]);
    if (axis > 0) from_outside = from_outside + squared(0, axis);
  }
  return {sqrt(where(is_lost, from_outside, costs)), stack(nearest)};
}

}  // namespace treadle::ndimage
