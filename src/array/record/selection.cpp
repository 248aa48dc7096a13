// Arrays whose items are found by positions or by a mask, and their counts.
#include "array/record/node.hpp"
#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using lazy::Kind;
using lazy::Node;
using lazy::NodePtr;

// This reduction runs only if the count is needed before a kernel that selects by the mask has given it.
NodePtr count_of_mask(const Array& mask) {
  static const Formula as_number("count", [](const Value<>& kept) { return cast<std::uint64_t>(kept); });
  Node& node = *mask.node();
  NodePtr count = node.shared ? nullptr : node.count_as_mask.lock();
  if (count) return count;
  std::vector<std::size_t> axes(mask.ndim());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = axis;
  count = reduce_over("count", {as_number(mask)}, axes, Monoid::sum())[0].node();
  node.count_as_mask = count;
  return count;
}

}  // namespace

Array positions(const Shape& shape, const Place& place) {
  return Array(lazy::record(std::make_shared<Node>(Kind::Positions, DType::Index, shape, place)));
}

Array positions_like(const Array& array) {
  auto node = std::make_shared<Node>(Kind::Positions, DType::Index, array.node()->shape, array.place());
  node->count = array.node()->count;
  return Array(lazy::record(std::move(node)));
}

Array index_constant(std::int64_t number) {
  return Array::constant({Scalar(DType::Index, static_cast<std::uint64_t>(number)), {}}, DType::Index);
}

Array at_positions(const Array& array, const Array& positions) {
  if (!is_integer(positions.dtype().part)) {
    throw ArgumentError(concat("at_positions: positions are integers, not ", positions.dtype().name()));
  }
  auto node = std::make_shared<Node>(Kind::Gather, array.dtype(), positions.node()->shape,
                                     common_place("take", std::array{array, positions}));
  node->count = positions.node()->count;
  node->operands = {array.node(), positions.node()};
  return Array(lazy::record(std::move(node)));
}

Array where_true(const Array& array, const Array& mask) {
  if (mask.dtype() != bool_) throw ArgumentError(concat("a mask holds bool, not ", mask.dtype().name()));
  const bool counted = mask.node()->count && mask.node()->count == array.node()->count;
  if (!counted && mask.shape() != array.shape()) {
    throw ArgumentError(concat("a mask of the shape ", shape_text(mask.shape()), " does not fit an array of ",
                               shape_text(array.shape())));
  }
  const Array plain_mask = counted ? mask : Array(lazy::resolved(mask));
  auto node = std::make_shared<Node>(Kind::Selected, array.dtype(), Shape{plain_mask.node()->size},
                                     common_place("a mask", std::array{array, mask}));
  node->operands = {counted ? array.node() : lazy::resolved(array), plain_mask.node()};
  const auto lock = lazy::lock_graph();
  node->count = count_of_mask(plain_mask);
  return Array(lazy::record(std::move(node)));
}

Array item_count(const Array& array) {
  if (array.node()->count) return Array(array.node()->count);
  return Array::constant({static_cast<std::uint64_t>(array.size()), {}}, uint64, array.place());
}

Array first_items(const Array& array, const Array& count) {
  if (count.dtype() != uint64 || count.ndim() != 0)
    throw ArgumentError("first_items: a count is a uint64 with no axes");
  const NodePtr& node = array.node();
  if (node->count == count.node()) return array;
  if (const auto known = count.known_number()) return strided_view(array, {known->real.as_signed()}, {1});
  const Place place = common_place("first_items", std::array{array, count});
  if (place != array.place()) return first_items(array.to_device(place), count);
  const std::int64_t capacity = lazy::capacity_of(array);
  return Array(lazy::make_view(node, {capacity}, {{capacity}, {1}, 0}, count.node()));
}

}  // namespace treadle
