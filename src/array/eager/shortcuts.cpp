#include "treadle/array/shortcuts.hpp"

#include <algorithm>
#include <cstring>

#include "array/eager/eager.hpp"
#include "array/eager/operations.hpp"
#include "array/record/reference.hpp"
#include "base/lists.hpp"
#include "ir/evaluate.hpp"
#include "lang/trace.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

using namespace lazy;
using eager::StridedLoops;
using Operands = std::span<const Shortcut::Operand>;

/// What the function does for one list of types.
struct Shortcut::Form {
  std::uint32_t key;
  Form* next;
  std::shared_ptr<const TracedFormula> formula{};  ///< Null unless it is one formula of the operands.
  bool is_swapped = false;
  std::array<ItemType, 2> types = {bool_, bool_};  ///< To which its operands are converted.
  ItemType result = bool_;
  std::optional<eager::HostKernel> on_numbers{};
};

namespace {

ItemType type_of(const Shortcut::Operand& operand) {
  return operand.number != nullptr ? operand.number->type : operand.array->dtype();
}

/// Gives false if NumPy's rules ask for more than a conversion: a weak integer must fit, and so on.
bool convert(const KnownNumber& number, ItemType type, std::array<std::uint64_t, 2>& bytes) {
  if (number.type == type) return bytes = lazy::bytes_of(number.value, type), true;
  if (number.type.is_complex && !type.is_complex) return false;
  HostNumber converted = {{}, Scalar(type.part, 0)};
  if (number.is_weak && is_integer(type.part)) {
    const std::optional<Scalar> fitting = number.value.real.adapted(type.part);
    if (!fitting) return false;
    converted.real = *fitting;
  } else {
    converted.real = ir::convert(number.value.real, type.part);
    if (number.type.is_complex) converted.imag = ir::convert(number.value.imag, type.part);
  }
  return bytes = lazy::bytes_of(converted, type), true;
}

/// Operand `k` of a trial call. The two numbers differ, so that they can be recognised once they have been converted.
KnownNumber trial_number(const KnownNumber& like, std::size_t k) {
  const Scalar number = like.type == bool_ ? Scalar(k == 0) : Scalar(3 - k);
  return {like.type, like.is_weak, {ir::convert(number, like.type.part), Scalar(like.type.part, 0)}};
}

bool stands_for(const Node& node, const Shortcut::Operand& operand, const Array& trial, std::size_t k) {
  if (operand.number == nullptr) return &node == trial.node().get();
  std::array<std::uint64_t, 2> expected{};
  return node.is_constant && convert(trial_number(*operand.number, k), node.type, expected) &&
         expected == lazy::bytes_of(node.number(), node.type);
}

/// The place of the result, or null if there are two.
const Place* joined_place(const Place* known, const Place& other) {
  if (known == nullptr || !other.device()) return known;
  return !known->device() || *known == other ? &other : nullptr;
}

const Place automatic = Place::automatic();

/// Its one buffer has 16 bytes for each operand, and then for the result.
Kernel kernel_on_numbers(const TracedFormula& formula, std::span<const ItemType> types, ItemType result) {
  return {{}, "small", Workgroup{1}, [&] {
            const InOut<> words = InOut<>(lang::declare({ir::Argument::Kind::Buffer, DType::U64}).memory).unchecked();
            Tuple parts;
            for (unsigned k = 0; k < types.size(); ++k) {
              const DType part = types[k].part;
              for (unsigned half = 0; half < types[k].parts(); ++half) {
                const Value<> word = types[k] == complex64 ? words[2 * k] >> 32 * half : words[2 * k + half];
                parts.push_back(part == DType::Bool ? Value<>(word != 0) : bitcast(cast(word, bits_type(part)), part));
              }
            }
            const Tuple item = formula.function(parts);
            for (unsigned half = 0; half < result.parts(); ++half) {
              const Value<> bits = result == bool_ ? item[half] : bitcast(item[half], bits_type(result.part));
              words.store(4 + half, cast<std::uint64_t>(bits));
            }
          }};
}

/// The loops of a form over its operands, once each of those has been found in the host's memory.
class OperandLoops {
 public:
  /// Null unless the arrays have one shape, with few enough items and axes.
  static const ArrayRef* first_array(Operands operands) {
    const ArrayRef* first = nullptr;
    for (const auto& [number, array] : operands) {
      if (array == nullptr) continue;
      if (!array->has_items_of_base() || (!array->is_view() && array->base()->untraced_value().node()->count))
        return nullptr;
      if (first == nullptr) first = array;
      if (array != first && shape_of(*array) != shape_of(*first)) return nullptr;
    }
    const std::size_t axes = shape_of(*first).size();
    return axes != 0 && axes <= StridedLoops::most_axes && eager::is_small(size_of(*first)) ? first : nullptr;
  }

  static const Shape& shape_of(const ArrayRef& x) {
    return x.is_view() ? x.view().layout.shape : x.base()->untraced_value().node()->shape;
  }
  static std::int64_t size_of(const ArrayRef& x) {
    return x.is_view() ? x.view().layout.size() : x.base()->untraced_value().node()->size;
  }

  explicit OperandLoops(const ArrayRef& first) : loops(shape_of(first)) {}

  /// With `memory`, that is where the array's base is.
  bool add(const Shortcut::Operand& operand, ItemType type, std::byte* memory = nullptr) {
    if (operand.number != nullptr) {
      StridedLoops::Operand& added = loops.add(nullptr, type);
      added.strides = {};
      added.memory = added.number.data();
      place = joined_place(place, operand.number->place);
      return place != nullptr && convert(*operand.number, type, added.number);
    }
    Node& value = *operand.array->base()->untraced_value().node();
    if (memory == nullptr && value.kind == Kind::Stored) memory = value.residence().on_host;
    StridedLoops::Operand& added = loops.add(memory, type);
    if (operand.array->is_view()) {
      const ArrayLayout& layout = operand.array->view().layout;
      added.first = layout.offset;
      std::ranges::copy(layout.strides, added.strides.begin());
    }
    place = joined_place(place, value.place);
    return memory != nullptr && place != nullptr;
  }

  StridedLoops loops;
  const Place* place = &automatic;
};

}  // namespace

NodePtr eager::Probe::note(const std::shared_ptr<const TracedFormula>& called, std::span<const Array> given,
                           ItemType type, const SharedShape& shape) {
  ++calls;
  formula = called;
  operands = map_list(given, [](const Array& operand) { return operand.node(); });
  return result = new_array(type, shape, automatic);
}

Array KnownNumber::array() const {
  NodePtr node = constant_node(value, type, place);
  node->weak = is_weak;
  return Array(std::move(node));
}

Shortcut::~Shortcut() {
  for (Form* form = forms_; form != nullptr;) delete std::exchange(form, form->next);
}

Shortcut::Form* Shortcut::form_for(Operands operands) const {
  std::uint32_t key = 0;
  for (const Operand& operand : operands) {
    key = key << 10 | code_of(type_of(operand)) << 2 |
          (operand.number == nullptr ? 1
           : operand.number->is_weak ? 2
                                     : 3);
  }
  for (Form* form = forms_; form != nullptr; form = form->next) {
    if (form->key == key) return form->formula ? form : nullptr;
  }
  if (!eager::is_host(automatic)) return nullptr;
  const auto lock = lock_graph();
  const auto trials = make_list(operands.size(), [&](unsigned k) {
    if (operands[k].number != nullptr) return trial_number(*operands[k].number, k).array();
    return Array(eager::new_array(type_of(operands[k]), Shape{2}, automatic));
  });
  eager::Probe probe;
  bool is_one_formula = false;
  try {
    const ScopedValue probing(eager::Probe::running, &probe);
    is_one_formula = function_(trials).node() == probe.result && probe.calls == 1;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller meets it on the usual path.
  }
  auto form = std::make_unique<Form>(key, forms_.load());
  if (is_one_formula && probe.operands.size() == operands.size() && !probe.formula->function.reports()) {
    const std::size_t last = operands.size() - 1;
    const auto matches = [&](std::size_t first) {
      return stands_for(*probe.operands[0], operands[first], trials[first], first) &&
             stands_for(*probe.operands[last], operands[last - first], trials[last - first], last - first);
    };
    form->is_swapped = last != 0 && matches(last);
    if (matches(0) != form->is_swapped) form->formula = probe.formula;
    form->types = {probe.operands[0]->type, probe.operands[last]->type};
    form->result = probe.result->type;
  }
  if (form->formula && std::ranges::all_of(trials, [](const Array& trial) { return trial.node()->is_constant; })) {
    form->on_numbers.emplace(
        kernel_on_numbers(*form->formula, std::span(form->types).first(operands.size()), form->result), 0);
  }
  Form* learnt = forms_ = form.release();
  return learnt->formula ? learnt : nullptr;
}

bool Shortcut::apply(Operands operands, KnownNumber& result) const {
  Form* form = eager::is_small(1) ? form_for(operands) : nullptr;
  if (form == nullptr) return false;
  std::array<std::array<std::uint64_t, 2>, 3> words;  // NOLINT(*-member-init): the kernel reads only what is set.
  const Place* place = &automatic;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const KnownNumber& number = *operands[form->is_swapped ? 1 - k : k].number;
    place = joined_place(place, number.place);
    if (!convert(number, form->types[k], words[k])) return false;
  }
  if (place == nullptr || (place->device() && (!eager::may_fold(*place) || place->default_float() != float64)))
    return false;
  words[2][1] = 0;
  void* memory = words.data();
  if (!form->on_numbers->run_if_compiled(&memory)) {
    const auto lock = lock_graph();
    form->on_numbers->run(&memory, nullptr, 1);
  }
  const DType part = form->result.part;
  result.type = form->result;
  result.is_weak = false;
  result.value = {Scalar(part, words[2][0]), Scalar(part, words[2][1])};
  if (place->device()) result.place = *place;
  return true;
}

bool Shortcut::apply(Operands operands, Array& result) const {
  if (!eager::is_small(1)) return false;
  const auto lock = lock_graph();
  const ArrayRef* first = OperandLoops::first_array(operands);
  const Node* value = first != nullptr ? first->base()->untraced_value().node().get() : nullptr;
  const Form* form =
      value != nullptr && value->kind == Kind::Stored && eager::is_host(value->place) ? form_for(operands) : nullptr;
  if (form == nullptr) return false;
  OperandLoops loops(*first);
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!loops.add(operands[form->is_swapped ? 1 - k : k], form->types[k])) return false;
  }
  if (!eager::is_host(*loops.place)) return false;
  NodePtr made = eager::new_array(
      form->result, first->is_view() ? SharedShape(first->view().layout.shape) : value->shared_shape, *loops.place);
  loops.loops.add(made->residence().on_host, form->result);
  eager::apply_formula(loops.loops, *form->formula, operands.size(), false);
  result = Array(std::move(made));
  return true;
}

bool Shortcut::apply_in_place(Operands operands) const {
  const ArrayRef& target = *operands[0].array;
  if (!eager::is_small(1) || !target.is_writable()) return false;
  const auto lock = lock_graph();
  Array& value = target.base()->untraced_value();
  if (OperandLoops::first_array(operands) == nullptr || value.node()->kind != Kind::Stored ||
      !eager::is_host(value.place())) {
    return false;
  }
  const Form* form = form_for(operands);
  if (form == nullptr || form->is_swapped || form->result != target.dtype()) return false;
  const ArrayLayout& layout = target.view().layout;
  const ArrayRef* other = operands[1].array;
  if (!layout.is_nested() ||
      (other != nullptr && other->shares_base_with(target) && !other->view().layout.is_disjoint_from(layout))) {
    return false;
  }
  std::byte* memory = eager::memory_to_write(value, &layout);
  OperandLoops loops(target);
  if (memory == nullptr || !loops.add(operands[0], form->types[0], memory) || !loops.add(operands[1], form->types[1]) ||
      *loops.place != value.place()) {
    return false;
  }
  eager::apply_formula(loops.loops, *form->formula, 2, true);
  return true;
}

bool read_item(const ArrayRef& x, std::span<const std::int64_t> coordinates, KnownNumber& item) {
  const std::int64_t position = x.view().position_of(coordinates);
  if (!x.has_items_of_base()) return false;
  const auto lock = lock_graph();
  Base& base = *x.base();
  const std::optional<HostNumber> number = eager::item(base, position);
  if (number) item = {base.type, false, *number, base.untraced_value().place()};
  return number.has_value();
}

bool write_item(const ArrayRef& x, std::span<const std::int64_t> coordinates, const KnownNumber& item) {
  if (!eager::is_small(1) || !x.is_writable() || !x.has_items_of_base()) return false;
  const ArrayLayout written = {.offset = x.view().position_of(coordinates)};
  const ItemType type = x.base()->type;
  std::array<std::uint64_t, 2> bytes{};
  if (!convert(item, type, bytes)) return false;
  const auto lock = lock_graph();
  Array& value = x.base()->untraced_value();
  if (value.node()->kind != Kind::Stored || !eager::is_host(value.place())) return false;
  if (item.place.device() && item.place != value.place()) return false;
  std::byte* memory = eager::memory_to_write(value, &written);
  if (memory != nullptr) std::memcpy(memory + written.offset * type.bytes(), bytes.data(), type.bytes());
  return memory != nullptr;
}

}  // namespace treadle
