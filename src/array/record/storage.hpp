// How a view's items lie in the memory of the array that it views.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// The strides of a shape whose axes split those of a merged layout, if they do.
std::optional<Shape> split_strides(const Layout& layout, const Shape& shape);

/// An array is strided_view(whole, shape, strides, offset).
struct StridedItems {
  Array whole;
  Shape strides;
  std::int64_t offset = 0;
};

/// For a Stage that takes strides, and so needs no copy of a view. It evaluates nothing but a count.
StridedItems strided_items(const Array& array);

}  // namespace treadle::lazy
