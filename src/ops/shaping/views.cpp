// The functions that only change shape and strides. Those of an Array are these, on a base of its own.
#include "array/record/shape_size.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace {

ArrayRef permuted(const ArrayRef& x, const std::vector<std::size_t>& order) {
  if (std::ranges::is_sorted(order)) return x;
  const ArrayLayout all = x.layout();
  ArrayLayout moved = {.offset = all.offset};
  for (const std::size_t axis : order) moved.append(all.shape[axis], all.strides[axis]);
  return x.with_layout(std::move(moved));
}

ArrayRef copy_with_shape(const ArrayRef& x, const Shape& shape) { return ArrayRef(with_shape(detach(x), shape)); }

/// `shape` has the array's size.
ArrayRef reshaped(const ArrayRef& x, const Shape& shape) {
  const ArrayLayout own = x.layout();
  if (own.shape == shape) return x;
  std::optional<ArrayLayout> layout = own.reshaped(shape);
  return layout ? x.with_layout(std::move(*layout)) : copy_with_shape(x, shape);
}

}  // namespace

ArrayRef reshape(const ArrayRef& x, const Shape& shape) {
  if (shape == Shape{-1} && x.ndim() == 1) return x;
  Shape sides = shape;
  const auto open = std::ranges::find(sides, -1);
  if (std::ranges::count(sides, -1) > 1) {
    throw ArgumentError(concat("reshape: only one side of ", shape_text(shape), " may be -1"));
  }
  if (open != sides.end()) *open = 1;
  const std::int64_t known = lazy::size_of_shape("reshape", sides);
  const std::int64_t size = x.size();
  if (open == sides.end() ? known != size : known == 0 || size % known != 0) {
    throw ArgumentError(concat("reshape: cannot reshape an array of size ", size, " into shape ", shape_text(shape)));
  }
  if (open != sides.end()) *open = size / known;
  return reshaped(x, sides);
}

ArrayRef ravel(const ArrayRef& x) { return x.is_contiguous() ? reshape(x, {-1}) : copy_with_shape(x, {x.size()}); }

ArrayRef permute_dims(const ArrayRef& x, const Axes& axes) {
  std::vector<std::size_t> order = axes.resolve("permute_dims", x.ndim());
  if (order.size() != x.ndim()) {
    throw ArgumentError(concat("permute_dims: ", order.size(), " axes do not match an array of dimension ", x.ndim()));
  }
  if (axes.is_all()) std::ranges::reverse(order);
  return permuted(x, order);
}

ArrayRef matrix_transpose(const ArrayRef& x) {
  if (x.ndim() < 2) throw ArgumentError(concat("matrix_transpose: needs at least 2 axes, not ", x.ndim()));
  return swapaxes(x, -1, -2);
}

ArrayRef swapaxes(const ArrayRef& x, std::int64_t first, std::int64_t second) {
  std::vector<std::size_t> order = Axes().resolve("swapaxes", x.ndim());
  std::swap(order[resolve_axis("swapaxes", first, x.ndim())], order[resolve_axis("swapaxes", second, x.ndim())]);
  return permuted(x, order);
}

ArrayRef moveaxis(const ArrayRef& x, const Axes& source, const Axes& destination) {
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
  return permuted(x, order);
}

ArrayRef squeeze(const ArrayRef& x, const Axes& axes) {
  const std::vector<std::size_t> named = axes.resolve("squeeze", x.ndim());
  const Shape shape = x.shape();
  Shape kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_named = std::ranges::count(named, axis) != 0;
    if (is_named && shape[axis] == 1) continue;
    if (is_named && !axes.is_all()) {
      throw ArgumentError(concat("squeeze: axis ", axis, " of shape ", shape_text(shape), " does not have size 1"));
    }
    kept.push_back(shape[axis]);
  }
  return reshaped(x, kept);
}

ArrayRef expand_dims(const ArrayRef& x, const Axes& axes) {
  if (axes.is_all()) throw ArgumentError("expand_dims: name the axes to add");
  std::vector<std::size_t> added = axes.resolve("expand_dims", x.ndim() + axes.size());
  std::ranges::sort(added);
  Shape shape = x.shape();
  for (const std::size_t axis : added) shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  return reshaped(x, shape);
}

ArrayRef flip(const ArrayRef& x, const Axes& axes) {
  ArrayLayout flipped = x.layout();
  for (const std::size_t axis : axes.resolve("flip", x.ndim())) flipped.cut(axis, {.step = -1});
  return x.with_layout(std::move(flipped));
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    lazy::size_of_shape("broadcast_shapes", shape);
    common = broadcast_together("broadcast_shapes", common, shape);
  }
  return common;
}

ArrayRef broadcast_to(const ArrayRef& x, const Shape& shape) {
  return x.with_layout(broadcast_layout(x.layout(), shape)).read_only();
}

std::vector<ArrayRef> broadcast_views(const std::vector<ArrayRef>& arrays) {
  Shape common;
  for (const ArrayRef& x : arrays) common = broadcast_together("broadcast_arrays", common, x.shape());
  return map_list(arrays, [&](const ArrayRef& x) { return x.shape() == common ? x : broadcast_to(x, common); });
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  return values_of(broadcast_views(map_list(arrays, [](const Array& x) { return ArrayRef(x); })));
}

ArrayRef sliding_window_view(const ArrayRef& x, const Shape& window, const Axes& axes) {
  const std::vector<std::size_t> along = axes.resolve_with_repeats("sliding_window_view", x.ndim());
  if (along.size() != window.size()) {
    throw ArgumentError(
        concat("sliding_window_view: the window ", shape_text(window), " is for ", along.size(), " axes"));
  }
  ArrayLayout windows = x.layout();
  for (std::size_t k = 0; k < along.size(); ++k) {
    if (window[k] < 0 || window[k] > windows.shape[along[k]]) {
      throw ArgumentError(concat("sliding_window_view: the window ", shape_text(window), " does not fit the shape ",
                                 shape_text(x.shape())));
    }
    windows.shape[along[k]] -= window[k] - 1;
    windows.append(window[k], windows.strides[along[k]]);
  }
  return x.with_layout(std::move(windows)).read_only();
}

ArrayRef diagonal(const ArrayRef& x, std::int64_t offset, std::int64_t first, std::int64_t second) {
  if (x.ndim() < 2) throw ArgumentError(concat("diagonal: needs at least 2 axes, not ", x.ndim()));
  const std::vector<std::size_t> axes = Axes({first, second}).resolve("diagonal", x.ndim());
  ArrayLayout line = x.layout();
  line.cut(axes[offset < 0 ? 0 : 1], {.start = std::abs(std::max(offset, -Array::most_items))});
  line.append(std::min(line.shape[axes[0]], line.shape[axes[1]]), line.strides[axes[0]] + line.strides[axes[1]]);
  line.erase(std::max(axes[0], axes[1]));
  line.erase(std::min(axes[0], axes[1]));
  return x.with_layout(std::move(line)).read_only();
}

ArrayRef real(const ArrayRef& x) { return x.dtype().is_complex ? x.part(0) : x; }

ArrayRef imag(const ArrayRef& x) {
  return x.dtype().is_complex ? x.part(1) : ArrayRef(full_like(x, false, x.dtype())).read_only();
}

std::vector<ArrayRef> unstack(const ArrayRef& x, std::int64_t axis) {
  const std::size_t along = resolve_axis("unstack", axis, x.ndim());
  const ArrayLayout all = x.layout();
  return make_list(all.shape[along], [&](unsigned k) {
    ArrayLayout layer = all;
    layer.offset += k * all.strides[along];
    layer.erase(along);
    return x.with_layout(std::move(layer));
  });
}

std::vector<ArrayRef> split(const ArrayRef& x, std::int64_t parts, std::int64_t axis) {
  const std::int64_t side = x.shape()[resolve_axis("split", axis, x.ndim())];
  if (parts <= 0 || side % parts != 0) {
    throw ArgumentError(concat("split: an axis of size ", side, " does not divide into ", parts, " equal parts"));
  }
  return split_at(x, make_list(parts - 1, [&](unsigned k) { return (k + 1) * (side / parts); }), axis);
}

std::vector<ArrayRef> split_at(const ArrayRef& x, const Shape& indices, std::int64_t axis) {
  const std::size_t along = resolve_axis("split", axis, x.ndim());
  return make_list(indices.size() + 1, [&](unsigned k) {
    ArrayLayout part = x.layout();
    part.cut(along, {k == 0 ? 0 : indices[k - 1], k == indices.size() ? part.shape[along] : indices[k]});
    return x.with_layout(std::move(part));
  });
}

}  // namespace treadle
