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
  if (operand.number != nullptr) return operand.number->type;
  return operand.scalar != nullptr ? operand.scalar->dtype() : operand.array->dtype();
}

/// Gives false if NumPy's rules ask for more than a conversion: a weak integer must fit, and so on.
bool convert(const KnownNumber& number, ItemType type, std::array<std::uint64_t, 2>& bytes) {
  if (number.type == type) return bytes = lazy::bytes_of(number.value, type), true;
  if (number.type.is_complex && !type.is_complex) return false;
  HostNumber converted = {{}, Scalar(type.part, 0)};
  if (number.is_weak && (is_integer(type.part) || type == float8_e4m3fn)) {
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
KnownNumber trial_number(const Shortcut::Operand& like, std::size_t k) {
  const ItemType type = type_of(like);
  const Scalar number = type == bool_ ? Scalar(k == 0) : Scalar(3 - k);
  return {type, like.number != nullptr && like.number->is_weak, {ir::convert(number, type.part), Scalar(type.part, 0)}};
}

bool stands_for(const Node& node, const Shortcut::Operand& operand, const Array& trial, std::size_t k) {
  if (operand.array != nullptr) return &node == trial.node().get();
  std::array<std::uint64_t, 2> expected{};
  return node.is_constant && convert(trial_number(operand, k), node.type, expected) &&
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
                parts.push_back(eager::from_word(word, part));
              }
            }
            const Tuple item = formula.function(parts);
            for (unsigned half = 0; half < result.parts(); ++half) {
              words.store(4 + half, eager::as_word(item[half]));
            }
          }};
}

const Node& value_of(const ArrayRef& x) { return *x.base()->untraced_value().node(); }
const Shape& shape_of(const ArrayRef& x) { return x.is_view() ? x.view().layout.shape : value_of(x).shape; }

std::int64_t items_of(const ArrayRef& x) { return x.is_view() ? x.view().layout.size() : value_of(x).size; }

/// Whether those are a few integers on the host that lie within a whole vector there, and are not negative.
bool are_plain_positions(const ArrayRef& x, const ArrayRef& indices) {
  if (!eager::is_small(1) || x.is_view() || indices.is_view() || x.base() == indices.base()) return false;
  const Node& array = value_of(x);
  Node& positions = *indices.base()->untraced_value().node();
  if (array.kind != Kind::Stored || array.count || array.shape.size() != 1 || positions.kind != Kind::Stored ||
      positions.shape.size() != 1 || positions.type != int64 || positions.place != array.place) {
    return false;
  }
  const std::optional<IntegerRange> range = eager::range_of(positions);
  return range && range->least >= 0 && range->most < array.size;
}

/// What the operands of a call that is not all numbers have in common.
struct Frame {
  eager::Site site;
  const Place* place;
  const ArrayRef* first_array;  ///< Null if there are only scalars.

  /// Nothing unless the arrays have one shape, and work of that shape is eager where they are.
  static std::optional<Frame> of(Operands operands) {
    const ArrayRef* first = nullptr;
    const Place* place = &automatic;
    for (const auto& [number, array, scalar] : operands) {
      if (array == nullptr) {
        place = joined_place(place, number != nullptr ? number->place : scalar->place());
        continue;
      }
      if (!array->has_items_of_base() || value_of(*array).kind != Kind::Stored || value_of(*array).count)
        return std::nullopt;
      if (first == nullptr) first = array;
      if (array != first && shape_of(*array) != shape_of(*first)) return std::nullopt;
      place = joined_place(place, value_of(*array).place);
    }
    if (place == nullptr ||
        (first != nullptr && (shape_of(*first).empty() || shape_of(*first).size() > StridedLoops::most_axes))) {
      return std::nullopt;
    }
    const auto site = eager::Site::of(*place, first == nullptr ? 1 : items_of(*first));
    return site ? std::optional(Frame{*site, place, first}) : std::nullopt;
  }

  std::span<const std::int64_t> sides() const {
    return first_array != nullptr ? shape_of(*first_array) : std::span<const std::int64_t>();
  }
  SharedShape shape() const {
    if (first_array == nullptr) return {};
    return first_array->is_view() ? SharedShape(shape_of(*first_array)) : value_of(*first_array).shared_shape;
  }

  /// Gives false if its items are not at hand as that type. With `memory`, that is where the array's base is.
  bool add(StridedLoops& loops, const Shortcut::Operand& operand, ItemType type, eager::Memory memory = {}) const {
    if (operand.number != nullptr) return convert(*operand.number, type, loops.add_number(type).number);
    if (operand.scalar != nullptr)
      return operand.scalar->dtype() == type && loops.add_broadcast(*operand.scalar->node());
    if (!memory) memory = site.memory_of(*operand.array->base()->untraced_value().node());
    StridedLoops::Operand& added = loops.add(memory, type);
    if (operand.array->is_view()) {
      const ArrayLayout& layout = operand.array->view().layout;
      added.first = layout.offset;
      std::ranges::copy(layout.strides, added.strides.begin());
    }
    return static_cast<bool>(memory);
  }
};

}  // namespace

NodePtr eager::Probe::note(const std::shared_ptr<const TracedFormula>& called, std::span<const Array> given,
                           ItemType type, const SharedShape& shape) {
  ++calls;
  formula = called;
  operands = map_list(given, [](const Array& operand) { return operand.node(); });
  return result = new_host_array(type, shape, automatic);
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
    const bool is_weak = operand.number != nullptr && operand.number->is_weak;
    const unsigned kind_of_number = is_weak ? 2 : 3;
    key = key << 10 | code_of(type_of(operand)) << 2 | (operand.array != nullptr ? 1 : kind_of_number);
  }
  for (Form* form = forms_; form != nullptr; form = form->next) {
    if (form->key == key) return form->formula ? form : nullptr;
  }
  return eager::is_host(automatic) ? learn_form(operands, key) : nullptr;
}

Shortcut::Form* Shortcut::learn_form(Operands operands, std::uint32_t key) const {
  const auto lock = lock_graph();
  const auto trials = make_list(operands.size(), [&](unsigned k) {
    if (operands[k].array == nullptr) return trial_number(operands[k], k).array();
    return Array(eager::new_host_array(type_of(operands[k]), Shape{2}, automatic));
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
  const std::array<void*, 1> memory = {words.data()};
  if (!form->on_numbers->run_if_compiled(memory.data())) {
    const auto lock = lock_graph();
    form->on_numbers->run(memory.data(), nullptr, 1);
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
  const std::optional<Frame> frame = Frame::of(operands);
  if (!frame) return record(operands, result);
  const Form* form = form_for(operands);
  if (form == nullptr || !eager::suits(frame->site, form->formula->function)) return false;
  if (eager::stays_pending(frame->site, form->result, frame->sides().size())) return false;
  StridedLoops loops(frame->site, frame->sides());
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!frame->add(loops, operands[form->is_swapped ? 1 - k : k], form->types[k])) return false;
  }
  eager::Result made(frame->site, form->result, frame->shape(), *frame->place);
  loops.add(made.memory(), form->result);
  eager::apply_formula(loops, *form->formula, operands.size(), false);
  result = Array(made.finish());
  return true;
}

bool Shortcut::record(Operands operands, Array& result) const {
  const ArrayRef* first = nullptr;
  for (const auto& [number, array, scalar] : operands) {
    if (scalar != nullptr || (number != nullptr && number->place.device())) return false;
    if (array == nullptr) continue;
    if (!array->has_items_of_base() || value_of(*array).count || shape_of(*array).empty()) return false;
    if (first != nullptr && (shape_of(*array) != shape_of(*first) || value_of(*array).place != value_of(*first).place))
      return false;
    first = array;
  }
  const Form* form = form_for(operands);
  if (form == nullptr) return false;
  std::array<Array, 2> values;
  const Node* shaped = nullptr;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Operand& operand = operands[form->is_swapped ? 1 - k : k];
    std::array<std::uint64_t, 2> bytes{};
    if (operand.array != nullptr) {
      values[k] = operand.array->is_view() ? operand.array->value() : operand.array->base()->value();
      shaped = values[k].node().get();
    } else if (convert(*operand.number, form->types[k], bytes)) {
      values[k] = Array(constant_node(number_at(bytes.data(), form->types[k]), form->types[k], automatic));
    } else {
      return false;
    }
  }
  result = detach(Array(map_node(form->formula, std::span(values).first(operands.size()), form->result,
                                 shaped->shared_shape, shaped->place)));
  return true;
}

bool Shortcut::apply_in_place(Operands operands) const {
  const ArrayRef& target = *operands[0].array;
  if (!eager::is_small(1) || !target.is_writable()) return false;
  const auto lock = lock_graph();
  Array& value = target.base()->untraced_value();
  const std::optional<Frame> frame = Frame::of(operands);
  const Form* form = frame && *frame->place == value.place() ? form_for(operands) : nullptr;
  if (form == nullptr || form->is_swapped || form->result != target.dtype() ||
      !eager::suits(frame->site, form->formula->function))
    return false;
  const ArrayLayout& layout = target.view().layout;
  const ArrayRef* other = operands[1].array;
  if (!layout.is_nested() ||
      (other != nullptr && other->shares_base_with(target) && !other->view().layout.is_disjoint_from(layout))) {
    return false;
  }
  const eager::Memory memory = eager::memory_to_write(frame->site, value, &layout);
  StridedLoops loops(frame->site, frame->sides());
  if (!memory || !frame->add(loops, operands[0], form->types[0], memory) ||
      !frame->add(loops, operands[1], form->types[1]))
    return false;
  eager::apply_formula(loops, *form->formula, 2, true);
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

bool read_items(const ArrayRef& x, const ArrayRef& indices, Array& items) {
  const auto lock = lock_graph();
  if (!are_plain_positions(x, indices)) return false;
  Node& array = *x.base()->untraced_value().node();
  NodePtr gathered = eager::gather(array, *indices.base()->untraced_value().node(), array.place);
  if (!gathered) return false;
  items = Array(std::move(gathered));
  return true;
}

bool write_items(const ArrayRef& x, const ArrayRef& indices, const KnownNumber& item) {
  const auto lock = lock_graph();
  const ItemType type = x.base()->type;
  std::array<std::uint64_t, 2> bytes{};
  if (!x.is_writable() || !are_plain_positions(x, indices) || item.place.device() || !convert(item, type, bytes))
    return false;
  const Array value(constant_node(number_at(bytes.data(), type), type, automatic));
  return eager::scatter(*x.base(), indices.base()->untraced_value(), value);
}

bool is_at_hand(const ArrayRef& x) {
  const auto lock = lock_graph();
  Node& node = *x.base()->untraced_value().node();
  return eager::is_small(1) && node.kind == Kind::Stored && node.residence().on_host != nullptr &&
         !node.residence().is_held_back && x.has_items_of_base();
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
  std::byte* memory = eager::memory_to_write(eager::Site(), value, &written).address;
  if (memory != nullptr) std::memcpy(memory + written.offset * type.bytes(), bytes.data(), type.bytes());
  return memory != nullptr;
}

}  // namespace treadle
