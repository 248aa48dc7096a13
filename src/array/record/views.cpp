#include "array/record/views.hpp"

#include <algorithm>

#include "array/record/node.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace lazy {

std::shared_ptr<const ArrayLayout> merged_layout(const ArrayLayout& layout) {
  return std::allocate_shared<ArrayLayout>(Recycling<ArrayLayout>(), layout.merged());
}

NodePtr make_view(const NodePtr& parent, const std::shared_ptr<const ArrayLayout>& layout) {
  const auto& [sides, strides, offset] = *layout;
  SharedShape shape({layout, &sides}, layout->size());
  bool is_merged = parent->kind != Kind::View && shape.size() != 0;
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    is_merged &= sides[axis] != 1 && (axis == 0 || strides[axis - 1] != sides[axis] * strides[axis]);
  }
  if (!is_merged) return make_view(parent, std::move(shape), *layout);
  NodePtr node = make_node(Kind::View, parent->type, std::move(shape), parent->place, layout);
  node->operands.push_back(parent);
  return record(std::move(node));
}

NodePtr make_view(NodePtr parent, SharedShape shape, const ArrayLayout& layout, NodePtr count) {
  const auto lock = lock_graph();
  std::optional<ArrayLayout> direct;
  if (const std::int64_t size = layout.size(); parent->kind == Kind::View && size != 0) {
    direct = size == parent->size && layout.is_contiguous() ? parent->layout() : layout.through(parent->layout());
  }
  NodePtr node =
      make_node(Kind::View, parent->type, std::move(shape), parent->place, merged_layout(direct ? *direct : layout));
  node->count = std::move(count);
  node->operands.push_back(direct ? parent->operands[0] : std::move(parent));
  parent = nullptr;
  return record(std::move(node));
}

NodePtr resolved(const Array& array) {
  return array.node()->count ? make_view(array.node(), array.shape(), ArrayLayout::row_major(array.shape()))
                             : array.node();
}

NodePtr packed(const NodePtr& node) {
  const auto lock = lock_graph();
  const bool is_strided = node->kind == Kind::View && !node->layout().is_contiguous();
  if (!is_strided && node->kind != Kind::Constant) return node;
  return make_view(node, node->shared_shape, ArrayLayout::row_major(node->shape), node->count);
}

StridedItems strided_items(const Array& array) {
  const Shape& shape = array.shape();
  const NodePtr node = resolved(array);
  const auto lock = lock_graph();
  if (node->kind == Kind::View && node->size != 0) {
    const NodePtr& whole = node->operands[0];
    const bool costs_no_more = whole->is_materialized_whole() || whole->size <= node->size;
    const std::optional<ArrayLayout> layout = node->layout().reshaped(shape);
    if (layout && costs_no_more && !whole->count) return {Array(whole), *layout};
  }
  return {Array(node), ArrayLayout::row_major(shape)};
}

bool is_computed_when_read(const Array& array) {
  const auto lock = lock_graph();
  const Node& holder = holder_of(*array.node());
  return holder.kind == Kind::Map && !holder.was_computed;
}

bool is_cheap_to_recompute(const Array& array) {
  const auto lock = lock_graph();
  const Node& node = *array.node();
  return node.kind == Kind::Map && !node.may_fail && node.growth.weight <= most_recomputed_weight;
}

void require_fit(std::string_view caller, const ArrayLayout& layout, std::int64_t size) {
  const auto& [shape, strides, offset] = layout;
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
    throw ArgumentError(concat(caller, ": the shape ", shape_text(shape), " with strides ", shape_text(strides),
                               " from position ", offset, " does not fit an array of ", size, " items"));
  }
}

}  // namespace lazy

Array strided_view(const Array& array, const ArrayLayout& layout) {
  lazy::require_fit("strided_view", layout, array.size());
  return Array(lazy::make_view(array.node(), layout.shape, layout));
}

Array with_shape(const Array& array, const Shape& shape) {
  if (array.is_counted() && shape == array.capacity()) return array;
  if (shape == array.shape() && !array.is_weak()) return array;
  Array view(lazy::make_view(array.node(), shape, ArrayLayout::row_major(shape)));
  if (view.size() != array.size()) {
    throw ArgumentError(concat("reshape: an array of the shape ", shape_text(array.shape()), " cannot take the shape ",
                               shape_text(shape)));
  }
  return view;
}

Array broadcast_to(const Array& array, const Shape& shape) {
  if (array.shape() == shape && !array.node()->count && !array.is_weak()) return array;
  return Array(lazy::make_view(array.node(), shape, broadcast_layout(ArrayLayout::row_major(array.shape()), shape)));
}

Array positions_of(const ArrayLayout& layout, const Place& place) {
  if (layout.size() == 0) return positions(layout.shape, place);
  return strided_view(positions({layout.highest() + 1}, place), layout);
}

}  // namespace treadle
