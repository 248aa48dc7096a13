// Arrays whose items are found by positions or by a mask, and their counts.
#include "array/record/selection.hpp"

#include <unordered_map>

#include "array/eager/device_loops.hpp"
#include "array/eager/eager.hpp"
#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using lazy::Kind;
using lazy::Node;
using lazy::NodePtr;

bool is_same_operand(const NodePtr& a, const NodePtr& b) {
  return a == b || (a->is_constant && b->is_constant && a->type == b->type && a->number().real == b->number().real &&
                    a->number().imag == b->number().imag);
}

/// The count of the mask, or of one that is written the same way, as in `x[x > 0] = f(x[x > 0])`.
NodePtr known_count_of(Node& mask) {
  constexpr std::size_t most_readers = 16;
  if (mask.shared) return nullptr;
  if (NodePtr own = mask.count_as_mask.lock(); own || mask.kind != Kind::Map) return own;
  if (mask.operands[0]->readers.are_more_than(most_readers)) return nullptr;
  for (const NodePtr& other : mask.operands[0]->readers.alive()) {
    const bool is_same = other->kind == Kind::Map && other->formula() == mask.formula() && other->shape == mask.shape &&
                         std::ranges::equal(other->operands, mask.operands, is_same_operand);
    if (NodePtr count = is_same ? other->count_as_mask.lock() : nullptr) return count;
  }
  return nullptr;
}

/// Rebuilds formulas of selected items as formulas of all items.
class Unselection {
 public:
  Unselection(const Node* count, const Shape& shape) : count_(count), shape_(shape) {}

  bool is_possible(const Node& node) {
    if (node.is_single() || !rebuilt_.try_emplace(&node).second) return true;
    if (node.count.get() != count_ || node.may_fail || rebuilt_.size() > most_nodes) return false;
    if (node.kind == Kind::Selected) return node.operands[0]->shape == shape_ && !node.operands[0]->count;
    return node.kind == Kind::Map &&
           std::ranges::all_of(node.operands, [&](const NodePtr& one) { return is_possible(*one); });
  }

  // Nothing is evaluated meanwhile, which could change what is_possible() saw.
  NodePtr rebuild(const NodePtr& node) {
    if (node->is_single()) return node;
    if (node->kind == Kind::Selected) return node->operands[0];
    if (NodePtr known = rebuilt_[node.get()]) return known;
    const NodePtr whole = lazy::make_node(Kind::Map, node->type, shape_, node->place, node->formula());
    for (const NodePtr& operand : node->operands) whole->operands.push_back(rebuild(operand));
    new_nodes_.push_back(whole);
    return rebuilt_[node.get()] = whole;
  }

  void record_new_nodes() const {
    for (const NodePtr& node : new_nodes_) lazy::record(node);
  }

 private:
  static constexpr std::size_t most_nodes = 64;

  const Node* count_;
  const Shape& shape_;
  std::unordered_map<const Node*, NodePtr> rebuilt_;
  std::vector<NodePtr> new_nodes_;
};

// This reduction runs only if the count is needed before a kernel that selects by the mask has given it.
NodePtr count_of_mask(const Array& mask) {
  static const Formula as_number("count", [](const Value<>& kept) { return cast<std::uint64_t>(kept); });
  Node& node = *mask.node();
  NodePtr count = known_count_of(node);
  if (count) return count;
  std::vector<std::size_t> axes(mask.ndim());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = axis;
  const lazy::eager::DeviceLoops::Pause only_if_needed;
  // A Constant could not be stored, as a count must be.
  count = lazy::packed(reduce_over("count", {as_number(mask)}, axes, Monoid::sum())[0].node());
  node.count_as_mask = count;
  return count;
}

}  // namespace

std::optional<Array> lazy::before_selection(const Array& values, const Array& mask) {
  const auto lock = lock_graph();
  const NodePtr& count = values.node()->count;
  if (!count || mask.node()->count || count != known_count_of(*mask.node())) return std::nullopt;
  Unselection unselection(count.get(), mask.node()->shape);
  if (!unselection.is_possible(*values.node())) return std::nullopt;
  Array whole(unselection.rebuild(values.node()));
  unselection.record_new_nodes();
  return whole;
}

Array positions(const Shape& shape, const Place& place) {
  return Array(lazy::record(lazy::make_node(Kind::Positions, DType::UIndex, shape, place)));
}

Array positions_like(const Array& array) {
  auto node = lazy::make_node(Kind::Positions, DType::UIndex, array.node()->shape, array.place());
  node->count = array.node()->count;
  return Array(lazy::record(std::move(node)));
}

Array index_constant(std::int64_t number) {
  return Array::constant({Scalar(DType::UIndex, static_cast<std::uint64_t>(number)), {}}, DType::UIndex);
}

Array at_positions(const Array& array, const Array& positions) {
  if (!is_integer(positions.dtype().part)) {
    throw ArgumentError(concat("at_positions: positions are integers, not ", positions.dtype().name()));
  }
  const Place place = common_place("take", std::array{array, positions});
  if (NodePtr done = lazy::eager::gather(*array.node(), *positions.node(), place)) return Array(std::move(done));
  auto node = lazy::make_node(Kind::Gather, array.dtype(), positions.node()->shape, place);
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
  const Place place = common_place("a mask", std::array{array, mask});
  if (NodePtr done = lazy::eager::select(*array.node(), *mask.node(), place)) return Array(std::move(done));
  auto node = lazy::make_node(Kind::Selected, array.dtype(), Shape{plain_mask.node()->size}, place);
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
  return Array(lazy::make_view(node, Shape{capacity}, {{capacity}, {1}, 0}, count.node()));
}

}  // namespace treadle
