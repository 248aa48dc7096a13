// Records reductions and scans.
#include <algorithm>

#include "array/eager/eager.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

std::vector<Stage::Output> outputs_like(const std::vector<Array>& arrays, const Shape& shape) {
  return map_list(arrays, [&](const Array& array) { return Stage::Output{shape, array.dtype()}; });
}

/// The shape of arrays that have one, which waits only if their counts differ.
const Shape& common_capacity(const std::string& name, const std::vector<Array>& arrays) {
  if (arrays.empty()) throw ArgumentError(concat(name, ": no arrays"));
  for (const Array& array : arrays) {
    if ((array.is_counted() || arrays[0].is_counted()) && item_count(array).node() == item_count(arrays[0]).node())
      continue;
    if (array.shape() != arrays[0].shape()) {
      throw ArgumentError(
          concat(name, ": arrays of the shapes ", shape_text(arrays[0].shape()), " and ", shape_text(array.shape())));
    }
  }
  return arrays[0].capacity();
}

/// The axes from `first` to below `end` as the middle one of three.
Axis around(const Shape& shape, std::size_t first, std::size_t end) {
  Axis axis = {{1, 1, 1}, 1};
  for (std::size_t k = 0; k < shape.size(); ++k) axis.shape[(k >= first ? 1 : 0) + (k >= end ? 1 : 0)] *= shape[k];
  return axis;
}

}  // namespace

// Each run of neighbouring axes is one pass, the innermost first, so that all of them read memory in order.
std::vector<Array> reduce_over(std::string name, const std::vector<Array>& arrays, const std::vector<std::size_t>& axes,
                               const Monoid& op) {
  const Shape shape = common_capacity(name, arrays);
  if (std::ranges::adjacent_find(axes, std::greater_equal()) != axes.end() ||
      (!axes.empty() && axes.back() >= shape.size())) {
    throw ArgumentError(concat(name, ": the axes must ascend, and be among the ", shape.size(), " that there are"));
  }
  if (axes.empty()) return arrays;
  std::size_t later = axes.size() - 1;
  while (later > 0 && axes[later - 1] + 1 == axes[later]) --later;
  const Axis axis = around(shape, axes[later], axes.back() + 1);
  const Shape kept = joined(sublist(shape, 0, axes[later]), sublist(shape, axes.back() + 1));
  std::vector<Array> reduced = lazy::eager::reduce(arrays, axis, op, kept);
  if (reduced.empty()) {
    const lazy::Operation::Access access = {.takes_filter = axis.is_one_line(),
                                            .writes_to_sink = true,
                                            .source_copies = 8,
                                            .own_bindings = 2 + static_cast<unsigned>(arrays.size())};
    reduced = lazy::record_call({{name, lazy::Reduction{axis, op}, outputs_like(arrays, kept), access}, {arrays}});
  }
  return later == 0 ? reduced : reduce_over(std::move(name), reduced, sublist(axes, 0, later), op);
}

std::vector<Array> scan_over(std::string name, const std::vector<Array>& arrays, std::size_t axis, const Monoid& op) {
  const Shape shape = common_capacity(name, arrays);
  if (axis >= shape.size()) throw ArgumentError(concat(name, ": the shape ", shape_text(shape), " has no axis ", axis));
  const Axis lines = around(shape, axis, axis + 1);
  const lazy::Operation::Access access = {
      .takes_filter = lines.is_one_line(),
      .writes_to_sink = true,
      .keeps_count = lines.is_one_line(),
      .own_bindings = 3 + (lines.is_one_line() ? 0 : static_cast<unsigned>(arrays.size()) - 1)};
  return lazy::record_call(
      {{std::move(name), lazy::Scan{lines, op}, outputs_like(arrays, shape), access, {.passes = 2}}, {arrays}});
}

}  // namespace treadle
