#include "shortcuts.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "numbers.hpp"

namespace treadle::python {
namespace {

class ShortcutOperands {
 public:
  /// Gives false if an object is anything else than a number, a scalar or an array whose axes are in order.
  bool take(std::span<PyObject* const> objects) {
    return std::ranges::all_of(objects, [&](PyObject* object) { return take_one(object, size_++); });
  }

  std::span<const Shortcut::Operand> all() const { return {operands_.data(), size_}; }
  bool are_numbers() const { return !references_[0] && !references_[1] && !scalars_[0] && !scalars_[1]; }

 private:
  bool take_one(PyObject* object, std::size_t k) {
    const ArrayObject* array = ArrayObject::of(object);
    if (const ArrayRef* reference = array != nullptr ? array->reference() : nullptr) {
      // Another thread may set the array's shape while this one waits.
      operands_[k].array = &references_[k].emplace(*reference);
      return reference->has_axes_in_order();
    }
    operands_[k].number = number_of(object, numbers_[k]);
    if (operands_[k].number != nullptr) return true;
    if (array != nullptr) operands_[k].scalar = &scalars_[k].emplace(std::get<Array>(array->held()));
    return array != nullptr;
  }

  std::array<Shortcut::Operand, 2> operands_;
  std::array<KnownNumber, 2> numbers_;
  std::array<std::optional<ArrayRef>, 2> references_;
  std::array<std::optional<Array>, 2> scalars_;
  std::size_t size_ = 0;
};

}  // namespace

const Shortcut& shortcut_of(const table::Operation& operation) {
  static auto& all = *new std::unordered_map<const table::Operation*, Shortcut>();
  if (const auto known = all.find(&operation); known != all.end()) return known->second;
  const auto apply = [&operation](std::span<const Array> arrays) {
    return operation.apply(std::vector<table::Operation::Operand>(arrays.begin(), arrays.end()));
  };
  return all.try_emplace(&operation, apply).first->second;
}

nb::object try_shortcut(const Shortcut& shortcut, std::span<PyObject* const> objects) {
  ShortcutOperands operands;
  if (!operands.take(objects)) return {};
  if (!operands.are_numbers()) {
    Array result;
    if (!released_if_blocking([&] { return shortcut.apply(operands.all(), result); })) return {};
    return ArrayObject::wrap_result(std::move(result));
  }
  KnownNumber result;
  if (!released_if_blocking([&] { return shortcut.apply(operands.all(), result); })) return {};
  return ArrayObject::wrap_scalar(std::move(result));
}

bool try_shortcut_in_place(const Shortcut& shortcut, std::span<PyObject* const> objects) {
  ShortcutOperands operands;
  return operands.take(objects) && released_if_blocking([&] { return shortcut.apply_in_place(operands.all()); });
}

}  // namespace treadle::python
