#include "operators.hpp"

#include <algorithm>
#include <array>

#include "call.hpp"
#include "errors.hpp"
#include "shortcuts.hpp"
#include "subscripts.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::python {
namespace {

/// An operation's name, as a template argument.
struct Name {
  consteval Name(const char* name) { std::ranges::copy(std::string_view(name), text.begin()); }
  std::array<char, 24> text{};
};

template <Name Called>
const table::Operation& row() {
  static const table::Operation& found = table::operation(Called.text.data());
  return found;
}

/// Null for the operators that are not elementwise, or that choose their formula by an operand's value.
template <Name Called>
const Shortcut* shortcut() {
  constexpr std::string_view name = Called.text.data();
  if constexpr (name == "pow" || name == "matmul") return nullptr;
  static const Shortcut* const found = &shortcut_of(row<Called>());
  return found;
}

/// Any other object gets its own turn, as does one that asks for it in NumPy's way.
bool is_operand(PyObject* object) {
  if (ArrayObject::of(object) != nullptr || PyFloat_Check(object) || PyLong_Check(object)) return true;
  if (PyComplex_Check(object) || PyList_Check(object) || PyTuple_Check(object) || PyRange_Check(object)) return true;
  const nb::module_ numpy = nb::module_::import_("numpy");
  return nb::isinstance(object, numpy.attr("ndarray")) || nb::isinstance(object, numpy.attr("generic"));
}

template <Name Called>
PyObject* unary(PyObject* operand) {
  return guarded([&] { return call(row<Called>(), {&operand, 1}); });
}

template <Name Called>
PyObject* binary(PyObject* left, PyObject* right) {
  return guarded([&] {
    const std::array objects{left, right};
    if (nb::object result = shortcut<Called>() ? try_shortcut(*shortcut<Called>(), objects) : nb::object())
      return result;
    if (!is_operand(left) || !is_operand(right)) return nb::borrow(Py_NotImplemented);
    return call(row<Called>(), objects);
  });
}

bool is_scalar(PyObject* object) {
  const ArrayObject* array = ArrayObject::of(object);
  return array != nullptr && array->is_scalar();
}

/// A list or a tuple times a scalar is repeated, as it is by one of NumPy's.
PyObject* multiply(PyObject* left, PyObject* right) {
  const auto repeats = [](PyObject* sequence, PyObject* count) {
    return (PyList_Check(sequence) || PyTuple_Check(sequence)) && is_scalar(count);
  };
  return repeats(left, right) || repeats(right, left) ? Py_NewRef(Py_NotImplemented) : binary<"multiply">(left, right);
}

/// For a scalar Python falls back to the plain operator, and rebinds the name.
template <Name Called>
PyObject* in_place(PyObject* self, PyObject* other) {
  if (is_scalar(self)) return Py_NewRef(Py_NotImplemented);
  return guarded([&] {
    if (!is_operand(other)) return nb::borrow(Py_NotImplemented);
    const table::Operation& operation = row<Called>();
    const std::array objects{self, other};
    if (shortcut<Called>() && try_shortcut_in_place(*shortcut<Called>(), objects)) return nb::borrow(self);
    if (std::array<table::Operation::Operand, 2> operands; take_plain_operands(objects, operands)) {
      released_if_blocking([&] {
        const auto held = std::move(operands);
        assign_result(operation.name, std::get<ArrayRef>(held[0]), operation.apply(held));
      });
      return nb::borrow(self);
    }
    table::Datum operand = Arguments{operation.name, objects}.datum(other, table::Takes::Array);
    ArrayObject::of(self)->with_reference([&](const ArrayRef& target) {
      const Array result = [&] {
        std::array operands = {table::Datum{target.value()}, std::move(operand)};
        return Array(std::move(*operation(operands).array()));
      }();
      assign_result(operation.name, target, result);
    });
    return nb::borrow(self);
  });
}

template <binaryfunc Power>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) {
  return modulus == Py_None ? Power(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* quotient_and_remainder(PyObject* left, PyObject* right) {
  return guarded([&]() -> nb::object {
    if (!is_operand(left) || !is_operand(right)) return nb::borrow(Py_NotImplemented);
    const std::array objects{left, right};
    return nb::make_tuple(call(row<"floor_divide">(), objects), call(row<"remainder">(), objects));
  });
}

PyObject* compare(PyObject* left, PyObject* right, int relation) {
  // In the order of Py_LT to Py_GE.
  constexpr std::array<binaryfunc, 6> relations = {binary<"less">,      binary<"less_equal">, binary<"equal">,
                                                   binary<"not_equal">, binary<"greater">,    binary<"greater_equal">};
  if ((relation != Py_EQ && relation != Py_NE) || is_operand(right)) return relations[relation](left, right);
  // Python would otherwise compare identities, and give one bool.
  return guarded([&] {
    return package_function("treadle._objects", "compare_with_object")(nb::handle(left), nb::handle(right),
                                                                       relation == Py_EQ);
  });
}

PyObject* get_items(PyObject* self, PyObject* key) {
  return guarded([&] {
    if (nb::object items = try_get_items(self, key)) return items;
    return call(row<"getitem">(), std::array{self, key});
  });
}

int set_items(PyObject* self, PyObject* key, PyObject* values) {
  const nb::object done = nb::steal(guarded([&] {
    if (values == nullptr) throw ArgumentError("cannot delete an array's items");
    if (try_set_items(self, key, values)) return nb::object(nb::none());
    nb::object items = nb::borrow(values);
    if (ArrayObject::of(values) == nullptr && !PyFloat_CheckExact(values) && !PyLong_Check(values)) {
      items = package_function("treadle._objects", "as_items_of")(items, nb::handle(self).attr("dtype"));
    }
    return call(row<"setitem">(), std::array{self, key, items.ptr()});
  }));
  return done.is_valid() ? 0 : -1;
}

template <Name Called>
void add_both(std::vector<PyType_Slot>& slots, int plain, int assigning) {
  slots.insert(slots.end(), {slot(plain, binary<Called>), slot(assigning, in_place<Called>)});
}

}  // namespace

std::vector<PyType_Slot> operator_slots() {
  std::vector slots = {slot(Py_nb_negative, unary<"negative">),
                       slot(Py_nb_positive, unary<"positive">),
                       slot(Py_nb_absolute, unary<"abs">),
                       slot(Py_nb_invert, unary<"bitwise_invert">),
                       slot(Py_nb_power, without_modulus<binary<"pow">>),
                       slot(Py_nb_inplace_power, without_modulus<in_place<"pow">>),
                       slot(Py_nb_multiply, multiply),
                       slot(Py_nb_inplace_multiply, in_place<"multiply">),
                       slot(Py_nb_divmod, quotient_and_remainder),
                       slot(Py_tp_richcompare, compare),
                       slot(Py_mp_subscript, get_items),
                       slot(Py_mp_ass_subscript, set_items)};
  add_both<"add">(slots, Py_nb_add, Py_nb_inplace_add);
  add_both<"subtract">(slots, Py_nb_subtract, Py_nb_inplace_subtract);
  add_both<"divide">(slots, Py_nb_true_divide, Py_nb_inplace_true_divide);
  add_both<"floor_divide">(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  add_both<"remainder">(slots, Py_nb_remainder, Py_nb_inplace_remainder);
  add_both<"matmul">(slots, Py_nb_matrix_multiply, Py_nb_inplace_matrix_multiply);
  add_both<"bitwise_and">(slots, Py_nb_and, Py_nb_inplace_and);
  add_both<"bitwise_or">(slots, Py_nb_or, Py_nb_inplace_or);
  add_both<"bitwise_xor">(slots, Py_nb_xor, Py_nb_inplace_xor);
  add_both<"bitwise_left_shift">(slots, Py_nb_lshift, Py_nb_inplace_lshift);
  add_both<"bitwise_right_shift">(slots, Py_nb_rshift, Py_nb_inplace_rshift);
  return slots;
}

}  // namespace treadle::python
