// The functions that only change shape and strides.
#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

Array permuted(const Array& x, const std::vector<std::size_t>& order) {
  if (std::ranges::is_sorted(order) && !x.is_weak()) return x;
  const Strided all = Strided::over(x.shape());
  Strided moved;
  for (const std::size_t axis : order) moved.append(all.shape[axis], all.strides[axis]);
  return moved.view(x);
}

}  // namespace
}  // namespace ops

Array reshape(const Array& x, const Shape& shape) {
  if (shape == Shape{-1}) return ravel(x);
  Shape sides = shape;
  const auto open = std::ranges::find(sides, -1);
  if (std::ranges::count(sides, -1) > 1) {
    throw ArgumentError(concat("reshape: only one side of ", shape_text(shape), " may be -1"));
  }
  if (open != sides.end()) *open = 1;
  const std::int64_t known = lazy::size_of_shape("reshape", sides);
  if (open == sides.end() ? known != x.size() : known == 0 || x.size() % known != 0) {
    throw ArgumentError(
        concat("reshape: cannot reshape an array of size ", x.size(), " into shape ", shape_text(shape)));
  }
  if (open != sides.end()) *open = x.size() / known;
  return with_shape(x, sides);
}

Array ravel(const Array& x) { return x.ndim() == 1 ? x : with_shape(x, {x.size()}); }

Array permute_dims(const Array& x, const Axes& axes) {
  std::vector<std::size_t> order = axes.resolve("permute_dims", x.ndim());
  if (order.size() != x.ndim()) {
    throw ArgumentError(concat("permute_dims: ", order.size(), " axes do not match an array of dimension ", x.ndim()));
  }
  if (axes.is_all()) std::ranges::reverse(order);
  return ops::permuted(x, order);
}

Array matrix_transpose(const Array& x) {
  if (x.ndim() < 2) throw ArgumentError(concat("matrix_transpose: needs at least 2 axes, not ", x.ndim()));
  return swapaxes(x, -1, -2);
}

Array swapaxes(const Array& x, std::int64_t first, std::int64_t second) {
  std::vector<std::size_t> order = Axes().resolve("swapaxes", x.ndim());
  std::swap(order[resolve_axis("swapaxes", first, x.ndim())], order[resolve_axis("swapaxes", second, x.ndim())]);
  return ops::permuted(x, order);
}

Array moveaxis(const Array& x, const Axes& source, const Axes& destination) {
  const std::vector<std::size_t> from = source.resolve("moveaxis", x.ndim());
  const std::vector<std::size_t> to = destination.resolve("moveaxis", x.ndim());
  if (from.size() != to.size()) {
    throw ArgumentError(concat("moveaxis: ", from.size(), " source axes and ", to.size(), " destinations"));
  }
  std::vector<std::size_t> order(x.ndim(), x.ndim());
  for (std::size_t k = 0; k < from.size(); ++k) order[to[k]] = from[k];
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(from, axis) == 0) *std::ranges::find(order, x.ndim()) = axis;
  }
  return ops::permuted(x, order);
}

Array squeeze(const Array& x, const Axes& axes) {
  const std::vector<std::size_t> named = axes.resolve("squeeze", x.ndim());
  Shape kept;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    const bool is_named = std::ranges::count(named, axis) != 0;
    if (is_named && x.shape()[axis] == 1) continue;
    if (is_named && !axes.is_all()) {
      throw ArgumentError(concat("squeeze: axis ", axis, " of shape ", shape_text(x.shape()), " does not have size 1"));
    }
    kept.push_back(x.shape()[axis]);
  }
  return with_shape(x, kept);
}

Array expand_dims(const Array& x, const Axes& axes) {
  if (axes.is_all()) throw ArgumentError("expand_dims: name the axes to add");
  std::vector<std::size_t> added = axes.resolve("expand_dims", x.ndim() + axes.size());
  std::ranges::sort(added);
  Shape shape = x.shape();
  for (const std::size_t axis : added) shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  return with_shape(x, shape);
}

Array flip(const Array& x, const Axes& axes) {
  ops::Strided flipped = ops::Strided::over(x.shape());
  for (const std::size_t axis : axes.resolve("flip", x.ndim())) flipped.cut(axis, {.step = -1});
  return flipped.view(x);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    lazy::size_of_shape("broadcast_shapes", shape);
    common = broadcast_together("broadcast_shapes", common, shape);
  }
  return common;
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  Shape common;
  for (const Array& x : arrays) common = broadcast_together("broadcast_arrays", common, x.shape());
  return map_list(arrays, [&](const Array& x) { return broadcast_to(x, common); });
}

Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes) {
  const std::vector<std::size_t> along = axes.resolve_with_repeats("sliding_window_view", x.ndim());
  if (along.size() != window.size()) {
    throw ArgumentError(
        concat("sliding_window_view: the window ", shape_text(window), " is for ", along.size(), " axes"));
  }
  ops::Strided windows = ops::Strided::over(x.shape());
  for (std::size_t k = 0; k < along.size(); ++k) {
    if (window[k] < 0 || window[k] > windows.shape[along[k]]) {
      throw ArgumentError(concat("sliding_window_view: the window ", shape_text(window), " does not fit the shape ",
                                 shape_text(x.shape())));
    }
    windows.shape[along[k]] -= window[k] - 1;
    windows.append(window[k], windows.strides[along[k]]);
  }
  return windows.view(x);
}

Array diagonal(const Array& x, std::int64_t offset, std::int64_t first, std::int64_t second) {
  if (x.ndim() < 2) throw ArgumentError(concat("diagonal: needs at least 2 axes, not ", x.ndim()));
  const std::vector<std::size_t> axes = Axes({first, second}).resolve("diagonal", x.ndim());
  ops::Strided line = ops::Strided::over(x.shape());
  line.cut(axes[offset < 0 ? 0 : 1], {.start = std::abs(std::max(offset, -Array::most_items))});
  line.append(std::min(line.shape[axes[0]], line.shape[axes[1]]), line.strides[axes[0]] + line.strides[axes[1]]);
  line.erase(std::max(axes[0], axes[1]));
  line.erase(std::min(axes[0], axes[1]));
  return line.view(x);
}

std::vector<Array> unstack(const Array& x, std::int64_t axis) {
  const std::size_t along = resolve_axis("unstack", axis, x.ndim());
  ops::Strided layer = ops::Strided::over(x.shape());
  const std::int64_t stride = layer.strides[along];
  layer.erase(along);
  return make_list(x.shape()[along], [&](unsigned k) {
    layer.offset = k * stride;
    return layer.view(x);
  });
}

std::vector<Array> split(const Array& x, std::int64_t parts, std::int64_t axis) {
  const std::int64_t side = x.shape()[resolve_axis("split", axis, x.ndim())];
  if (parts <= 0 || side % parts != 0) {
    throw ArgumentError(concat("split: an axis of size ", side, " does not divide into ", parts, " equal parts"));
  }
  return split_at(x, make_list(parts - 1, [&](unsigned k) { return (k + 1) * (side / parts); }), axis);
}

std::vector<Array> split_at(const Array& x, const Shape& indices, std::int64_t axis) {
  const std::size_t along = resolve_axis("split", axis, x.ndim());
  return make_list(indices.size() + 1, [&](unsigned k) {
    return ops::sliced(x, along, {k == 0 ? 0 : indices[k - 1], k == indices.size() ? x.shape()[along] : indices[k]});
  });
}

}  // namespace treadle
