#include "array/record/node.hpp"

#include <algorithm>

#include "array/record/shape_size.hpp"
#include "base/fork.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle::lazy {
namespace {

std::int64_t checked_size(const Shape& shape) {
  if (shape.size() > Array::most_axes) {
    throw ArgumentError(concat("an array has at most ", Array::most_axes, " axes, not ", shape.size()));
  }
  return size_of_shape("array", shape);
}

}  // namespace

std::unique_lock<RecursiveMutex> lock_graph() {
  static RecursiveMutex mutex;
  return std::unique_lock(mutex);
}

Node::Node(Kind kind, ItemType type, Shape shape, Place place)
    : kind(kind), type(type), shape(std::move(shape)), size(checked_size(this->shape)), place(std::move(place)) {}

void Node::store(Buffer<> items) {
  kind = Kind::Stored;
  buffer = std::move(items);
  operands.clear();
  formula.reset();
  was_computed = false;
  growth = {.stored = 1};
}

Layout Layout::merged() const {
  Layout result{.sides = {}, .strides = {}, .offset = offset};
  if (std::ranges::count(sides, 0) != 0) return {};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (sides[axis] == 1) continue;
    if (!result.sides.empty() && result.strides.back() == sides[axis] * strides[axis]) {
      result.sides.back() *= sides[axis];
      result.strides.back() = strides[axis];
    } else {
      result.sides.push_back(sides[axis]);
      result.strides.push_back(strides[axis]);
    }
  }
  return result;
}

}  // namespace treadle::lazy
