#include "treadle/array/formula.hpp"

#include <algorithm>

#include "array/eager/eager.hpp"
#include "base/text.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

struct Formula::State {
  struct Form {
    std::vector<ItemType> types;
    std::shared_ptr<const lazy::TracedFormula> traced;
  };

  const std::shared_ptr<const lazy::TracedFormula>& traced_for(std::span<const Array> operands) {
    for (const Form& form : forms) {
      if (std::ranges::equal(form.types, operands, {}, {}, &Array::dtype)) return form.traced;
    }
    Form form;
    std::vector<DType> inputs;
    for (const Array& operand : operands) {
      form.types.push_back(operand.dtype());
      inputs.insert(inputs.end(), operand.dtype().parts(), operand.dtype().part);
    }
    const Function function(inputs, body);
    const std::vector<DType>& results = function.result_types();
    const bool is_complex =
        results.size() == 2 && results[0] == results[1] && is_float(results[0]) && size_of(results[0]) >= 4;
    if (results.size() != 1 && !is_complex) {
      throw ArgumentError(concat(name, ": a formula gives one value, or two of f32 or f64 for a complex number"));
    }
    if (!function.captures().buffers.empty()) {
      throw ArgumentError(concat(name, ": a formula runs later and on any device, so it cannot capture a Buffer"));
    }
    form.traced = std::make_shared<lazy::TracedFormula>(lazy::TracedFormula{name, function});
    return forms.emplace_back(std::move(form)).traced;
  }

  std::string name;
  Callable body;
  std::vector<Form> forms{};
};

namespace {

/// The operand whose count the result has: all others have that count too, or are one number.
const lazy::Node* shared_count(std::span<const Array> operands) {
  const lazy::Node* counted = nullptr;
  for (const Array& operand : operands) {
    const lazy::Node& node = *operand.node();
    if (node.is_single() && node.shape.size() <= 1) continue;
    if (!node.count || (counted != nullptr && counted->count != node.count)) return nullptr;
    if (counted == nullptr || node.size < counted->size) counted = &node;
  }
  return counted;
}

lazy::SharedShape broadcast_shape(std::string_view caller, std::span<const Array> operands) {
  const Array* widest = operands.data();
  bool is_an_operands = true;
  for (const Array& operand : operands) {
    const lazy::Node& node = *operand.node();
    if (widest->node()->shape.empty()) widest = &operand;
    is_an_operands &= !node.count && (node.shape.empty() || node.shape == widest->node()->shape);
  }
  if (is_an_operands) return widest->node()->shared_shape;
  Shape shape = operands[0].shape();
  for (const Array& operand : operands.subspan(1)) shape = broadcast_together(caller, shape, operand.shape());
  return shape;
}

}  // namespace

lazy::NodePtr lazy::map_node(const std::shared_ptr<const TracedFormula>& formula, std::span<const Array> operands,
                             ItemType type, const SharedShape& shape, const Place& place, NodePtr count) {
  if (NodePtr done = count ? nullptr : eager::map(formula, operands, type, shape, place)) return done;
  NodePtr node = make_node(Kind::Map, type, shape, place, formula);
  for (const Array& operand : operands) {
    const NodePtr& own = operand.node();
    const bool fits = count || own->is_single() || (!own->count && own->shape == node->shape);
    node->operands.push_back(fits ? own : broadcast_to(operand, node->shape).node());
  }
  node->count = std::move(count);
  return record(std::move(node));
}

Formula::Formula(std::string name, Callable body)
    : state_(std::make_shared<State>(State{std::move(name), std::move(body)})) {}

Array Formula::operator()(std::span<const Array> operands) const {
  const std::string& name = state_->name;
  if (operands.empty()) throw ArgumentError(concat(name, ": a formula takes at least one array"));
  const lazy::Node* counted = shared_count(operands);
  const lazy::SharedShape shape = counted != nullptr ? counted->shared_shape : broadcast_shape(name, operands);
  const Place place = common_place(name, operands);
  // The counts that broadcasting needs have been read, so nothing below waits for one.
  const auto lock = lazy::lock_graph();
  const std::shared_ptr<const lazy::TracedFormula> traced = state_->traced_for(operands);
  const std::vector<DType>& results = traced->function.result_types();
  const ItemType type(results[0], results.size() == 2);
  return Array(lazy::map_node(traced, operands, type, shape, place, counted != nullptr ? counted->count : nullptr));
}

Array detach(Array array) {
  static const Formula copy("copy", [](const Tuple& parts) { return parts; });
  if (array.node()->shared) return copy(array);
  return array;
}

Shape broadcast_together(std::string_view caller, const Shape& a, const Shape& b) {
  Shape shape = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t k = 0; k < shorter.size(); ++k) {
    std::int64_t& side = shape[shape.size() - shorter.size() + k];
    if (side == 1) side = shorter[k];
    if (shorter[k] != 1 && shorter[k] != side) {
      throw ArgumentError(
          concat(caller, ": shapes ", shape_text(a), " and ", shape_text(b), " cannot be broadcast together"));
    }
  }
  return shape;
}

Place common_place(std::string_view caller, std::span<const Array> arrays) {
  const Place* fixed = nullptr;
  for (const Array& array : arrays) {
    const Place& place = array.place();
    if (!place.device()) continue;
    if (fixed != nullptr && *fixed != place) {
      throw ArgumentError(concat(caller, ": the arrays are on ", fixed->name(), " and ",
                                 place.name() == fixed->name() ? "another opening of " : "", place.name(),
                                 "; move one with to_device()"));
    }
    fixed = &place;
  }
  return fixed != nullptr ? *fixed : Place::automatic();
}

}  // namespace treadle
