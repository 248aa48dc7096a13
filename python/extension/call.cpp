#include "call.hpp"

#include <algorithm>

#include "errors.hpp"
#include "numbers.hpp"
#include "shortcuts.hpp"
#include "treadle/base/error.hpp"

namespace treadle::python {
namespace {

using table::Datum;
using table::Takes;

/// Leaves as values only the scalars. Every array gets a base of its own, which no other library's write reaches.
void make_references(Datum& result) {
  if (auto* array = result.get_if<Array>()) {
    *array = detach(std::move(*array));
    if (array->ndim() != 0) result.held = ArrayRef(std::move(*array));
  } else if (auto* list = result.get_if<table::List>()) {
    std::ranges::for_each(*list, make_references);
  }
}

Datum run(const table::Operation& operation, std::span<PyObject* const> objects, table::List& arguments) {
  const Arguments given{operation.name, objects};
  arguments.reserve(operation.parameters.size());
  for (const table::Form form : operation.parameters) {
    const nb::handle object = arguments.size() < objects.size() ? objects[arguments.size()] : Py_None;
    if (form.takes == Takes::Target) {
      const ArrayObject* target = ArrayObject::of(object);
      if (target == nullptr || target->is_scalar()) {
        throw TypeError(std::string(operation.name) + ": can only change a treadle.Array, and not a scalar");
      }
    }
    arguments.push_back(given.datum(object, form.takes, form.list_depth > 0));
  }
  return released([&] {
    // The arguments too must be let go of without Python's lock.
    table::List held = std::move(arguments);
    Datum result = operation(held);
    make_references(result);
    return result;
  });
}

/// Most calls in a loop take one or two arrays or numbers, and need no conversion. Gives no object for any other.
nb::object call_on_operands(const table::Operation& operation, std::span<PyObject* const> objects) {
  if (!operation.takes_only_arrays || operation.traits.stays_array || objects.size() != operation.parameters.size())
    return {};
  if (operation.traits.keeps_order && objects.size() == 1) {
    if (nb::object result = try_shortcut(shortcut_of(operation), objects)) return result;
  }
  std::array<table::Operation::Operand, 2> operands;
  const bool are_taken =
      operation.traits.keeps_order
          ? take_plain_operands(objects, operands)
          : take_operand(objects[0], operands[0]) && (objects.size() == 1 || take_operand(objects[1], operands[1]));
  if (!are_taken) return {};
  const auto work = [&] {
    const auto held = std::move(operands);
    return detach(operation.apply(std::span(held).first(objects.size())));
  };
  return ArrayObject::wrap_result(released_if_blocking(work));
}

/// Whether it is a call of eval() that has nothing to do, which then need not cost more than the work before it did.
bool evaluates_nothing(const table::Operation& operation, std::span<PyObject* const> objects) {
  static const table::Operation& eval = table::operation("eval");
  if (&operation != &eval || objects.size() != 1 || !PyTuple_CheckExact(objects[0])) return false;
  return std::ranges::all_of(std::span(PySequence_Fast_ITEMS(objects[0]), PyTuple_GET_SIZE(objects[0])),
                             [](PyObject* object) {
                               const ArrayObject* array = ArrayObject::of(object);
                               if (array == nullptr || array->reference() == nullptr) return false;
                               const ArrayRef x = *array->reference();
                               return released_if_blocking([&] { return is_at_hand(x); });
                             });
}

PyObject* call_by_name(PyObject* /*module*/, PyObject* const* objects, Py_ssize_t count) {
  return guarded([&] {
    if (count == 0) throw TypeError("call: the operation's name is missing");
    Py_ssize_t size = 0;
    const char* name = PyUnicode_AsUTF8AndSize(objects[0], &size);
    if (name == nullptr) throw ErrorIsSet();
    return call(table::operation(std::string_view(name, size)), std::span(objects + 1, count - 1));
  });
}

}  // namespace

bool take_operand(PyObject* object, table::Operation::Operand& operand) {
  if (const ArrayObject* array = ArrayObject::of(object)) {
    std::visit([&]<class Held>(const Held& held) { operand.emplace<Held>(held); }, array->held());
    return true;
  }
  KnownNumber storage;
  const KnownNumber* number = number_of(object, storage);
  if (number != nullptr) operand.emplace<Array>(number->array());
  return number != nullptr;
}

bool take_plain_operands(std::span<PyObject* const> objects, std::span<table::Operation::Operand> operands) {
  for (std::size_t k = 0; k < objects.size(); ++k) {
    if (!take_operand(objects[k], operands[k])) return false;
    const auto* reference = std::get_if<ArrayRef>(&operands[k]);
    if (reference != nullptr && !reference->has_axes_in_order()) return false;
  }
  return true;
}

nb::object call(const table::Operation& operation, std::span<PyObject* const> objects) {
  if (objects.size() > operation.parameters.size()) {
    throw TypeError(std::string(operation.name) + ": too many arguments");
  }
  if (nb::object result = call_on_operands(operation, objects)) return result;
  if (evaluates_nothing(operation, objects)) return nb::none();
  table::List arguments;
  try {
    nb::object result = object_of(run(operation, objects, arguments));
    if (!objects.empty()) ArrayObject::note_views(result, objects[0]);
    return result;
  } catch (...) {
    released([&] { arguments.clear(); });
    throw;
  }
}

void bind_table(nb::module_& module) {
  // The three differ only in the type that the stub gives their result.
  const auto function = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_by_name));
  static std::array functions = {PyMethodDef{"call", function, METH_FASTCALL, nullptr},
                                 PyMethodDef{"call_many", function, METH_FASTCALL, nullptr},
                                 PyMethodDef{"call_any", function, METH_FASTCALL, nullptr}, PyMethodDef{}};
  if (PyModule_AddFunctions(module.ptr(), functions.data()) != 0) throw nb::python_error();
  module.def("operation_names", [] {
    nb::list names;
    for (const std::string_view name : table::operation_names()) names.append(nb::str(name.data(), name.size()));
    return names;
  });
}

}  // namespace treadle::python
