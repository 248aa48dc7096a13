#include "treadle/ops/axes.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

std::size_t resolve_axis(std::string_view caller, std::int64_t axis, std::size_t ndim) {
  const auto count = static_cast<std::int64_t>(ndim);
  if (axis < -count || axis >= count) {
    throw AxisError(concat(caller, ": axis ", axis, " is out of bounds for an array of dimension ", ndim));
  }
  return axis < 0 ? axis + count : axis;
}

std::vector<std::size_t> Axes::resolve_with_repeats(std::string_view caller, std::size_t ndim) const {
  if (!listed_) return make_list(ndim, [](std::size_t axis) { return axis; });
  return map_list(*listed_, [&](std::int64_t axis) { return resolve_axis(caller, axis, ndim); });
}

std::vector<std::size_t> Axes::resolve(std::string_view caller, std::size_t ndim) const {
  std::vector<std::size_t> axes = resolve_with_repeats(caller, ndim);
  for (const std::size_t axis : axes) {
    if (std::ranges::count(axes, axis) > 1) {
      throw ArgumentError(concat(caller, ": axis ", axis, " is repeated in ", shape_text(*listed_)));
    }
  }
  return axes;
}

}  // namespace treadle
