#include <algorithm>

#include "array/record/node.hpp"
#include "base/text.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace lazy {
namespace {

/// `position` as a coordinate along each of the sides.
Shape coordinates_of(std::int64_t position, const Shape& sides) {
  Shape coordinates(sides.size());
  for (std::size_t axis = sides.size(); axis-- > 1; position /= sides[axis]) coordinates[axis] = position % sides[axis];
  coordinates[0] = position;
  return coordinates;
}

/// A view of a view is one view if no step of the outer carries from one of the inner's axes into the next.
std::optional<Layout> composed(Layout outer, const Layout& inner) {
  if (inner.is_contiguous()) {
    outer.offset += inner.offset;
    return outer;
  }
  Shape least = coordinates_of(outer.offset, inner.sides);
  Shape most = least;
  outer.offset = inner.offset;
  for (std::size_t k = 0; k < least.size(); ++k) outer.offset += least[k] * inner.strides[k];
  for (std::size_t axis = 0; axis < outer.sides.size(); ++axis) {
    if (outer.sides[axis] == 1) continue;
    const std::int64_t sign = outer.strides[axis] < 0 ? -1 : 1;
    const Shape steps = coordinates_of(sign * outer.strides[axis], inner.sides);
    outer.strides[axis] = 0;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      outer.strides[axis] += sign * steps[k] * inner.strides[k];
      (sign < 0 ? least : most)[k] += sign * steps[k] * (outer.sides[axis] - 1);
      if (least[k] < 0 || most[k] >= inner.sides[k]) return std::nullopt;
    }
  }
  return outer;
}

Layout in_order(const Shape& shape) { return {shape, row_major_strides(shape), 0}; }

}  // namespace

NodePtr make_view(NodePtr parent, Shape shape, const Layout& layout, NodePtr count) {
  auto node = std::make_shared<Node>(Kind::View, parent->type, std::move(shape), parent->place);
  node->count = std::move(count);
  const auto lock = lock_graph();
  std::optional<Layout> direct;
  if (parent->kind == Kind::View && node->size != 0) {
    const bool same_order = node->size == parent->size && layout.merged().is_contiguous();
    direct = same_order ? parent->layout : composed(layout, parent->layout);
  }
  node->layout = direct.value_or(layout).merged();
  node->operands = {direct ? parent->operands[0] : parent};
  parent.reset();
  return record(std::move(node));
}

NodePtr resolved(const Array& array) {
  return array.node()->count ? make_view(array.node(), array.shape(), in_order(array.shape())) : array.node();
}

NodePtr packed(const NodePtr& node) {
  const auto lock = lock_graph();
  const bool is_view = node->kind == Kind::View && !node->layout.is_contiguous();
  return is_view || node->kind == Kind::Constant ? make_view(node, node->shape, in_order(node->shape), node->count)
                                                 : node;
}

}  // namespace lazy

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= static_cast<std::uint64_t>(shape[axis])) {
    strides[axis] = static_cast<std::int64_t>(stride);
  }
  return strides;
}

Array strided_view(const Array& array, const Shape& shape, const Shape& strides, std::int64_t offset) {
  const std::int64_t size = array.size();
  bool fits = strides.size() == shape.size();
  if (fits && std::ranges::count(shape, 0) == 0) {
    std::int64_t least = offset;
    std::int64_t most = offset;
    for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
      std::int64_t reach = 0;
      std::int64_t& end = strides[axis] < 0 ? least : most;
      fits =
          !__builtin_mul_overflow(shape[axis] - 1, strides[axis], &reach) && !__builtin_add_overflow(end, reach, &end);
    }
    fits = fits && least >= 0 && most < size;
  }
  if (!fits) {
    throw ArgumentError(concat("strided_view: the shape ", shape_text(shape), " with strides ", shape_text(strides),
                               " from position ", offset, " does not fit an array of ", size, " items"));
  }
  return Array(lazy::make_view(array.node(), shape, {shape, strides, offset}));
}

Array with_shape(const Array& array, const Shape& shape) {
  if (array.is_counted() && shape == array.capacity()) return array;
  if (shape == array.shape() && !array.is_weak()) return array;
  Array view(lazy::make_view(array.node(), shape, {shape, row_major_strides(shape), 0}));
  if (view.size() != array.size()) {
    throw ArgumentError(concat("reshape: an array of the shape ", shape_text(array.shape()), " cannot take the shape ",
                               shape_text(shape)));
  }
  return view;
}

Array broadcast_to(const Array& array, const Shape& shape) {
  const Shape& own = array.shape();
  if (own == shape && !array.node()->count && !array.is_weak()) return array;
  const Shape own_strides = row_major_strides(own);
  Shape strides(shape.size());
  bool fits = shape.size() >= own.size();
  for (std::size_t axis = 0; fits && axis < own.size(); ++axis) {
    const std::size_t place = shape.size() - own.size() + axis;
    fits = own[axis] == 1 || own[axis] == shape[place];
    strides[place] = own[axis] == 1 ? 0 : own_strides[axis];
  }
  if (!fits)
    throw ArgumentError(
        concat("broadcast_to: the shape ", shape_text(own), " cannot be broadcast to ", shape_text(shape)));
  return Array(lazy::make_view(array.node(), shape, {shape, strides, 0}));
}

}  // namespace treadle
