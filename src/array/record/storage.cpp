#include "array/record/storage.hpp"

#include "treadle/array/layout.hpp"

namespace treadle::lazy {

std::optional<Shape> split_strides(const Layout& layout, const Shape& shape) {
  Shape strides(shape.size());
  std::size_t merged = layout.sides.size();
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (left == 1 && shape[axis] != 1) {
      if (merged-- == 0) return std::nullopt;
      left = layout.sides[merged];
      stride = layout.strides[merged];
    }
    if (shape[axis] == 0 || left % shape[axis] != 0) return std::nullopt;
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

StridedItems strided_items(const Array& array) {
  const Shape& shape = array.shape();
  const NodePtr node = resolved(array);
  const auto lock = lock_graph();
  if (node->kind == Kind::View && node->size != 0) {
    const NodePtr& whole = node->operands[0];
    const bool costs_no_more = whole->kind == Kind::Stored || whole->kind == Kind::Output || whole->size <= node->size;
    const std::optional<Shape> strides = split_strides(node->layout, shape);
    if (strides && costs_no_more && !whole->count) return {Array(whole), *strides, node->layout.offset};
  }
  return {Array(node), row_major_strides(shape), 0};
}

}  // namespace treadle::lazy
