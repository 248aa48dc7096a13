#include "call.hpp"

#include <algorithm>

#include "errors.hpp"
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

/// Sets the operand and gives true if the object is a float, an int64, or an array whose axes are in order.
bool take_plain_operand(PyObject* object, table::Operation::Operand& operand) {
  if (const ArrayObject* array = ArrayObject::of(object)) {
    const auto* reference = std::get_if<ArrayRef>(&array->held());
    if (reference != nullptr && !reference->has_axes_in_order()) return false;
    operand = array->held();
  } else if (PyFloat_CheckExact(object)) {
    operand = Array(PyFloat_AS_DOUBLE(object));
  } else {
    int overflow = 0;
    const std::int64_t number = PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
    if (!PyLong_CheckExact(object) || overflow != 0) return false;
    operand = Array(number);
  }
  return true;
}

/// Most calls in a loop are elementwise and need no conversion. Gives no object for any other.
nb::object call_elementwise(const table::Operation& operation, std::span<PyObject* const> objects) {
  const bool is_elementwise =
      operation.takes_only_arrays && operation.traits.keeps_order && !operation.traits.stays_array;
  if (!is_elementwise || objects.size() != operation.parameters.size()) return {};
  std::array<table::Operation::Operand, 2> operands;
  for (std::size_t k = 0; k < objects.size(); ++k) {
    if (!take_plain_operand(objects[k], operands[k])) return {};
  }
  Array result = released([&] {
    const auto held = std::move(operands);
    return detach(operation.apply(std::span(held).first(objects.size())));
  });
  return result.ndim() == 0 ? ArrayObject::wrap_scalar(std::move(result))
                            : ArrayObject::wrap(ArrayRef(std::move(result)));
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

nb::object call(const table::Operation& operation, std::span<PyObject* const> objects) {
  if (objects.size() > operation.parameters.size()) {
    throw TypeError(std::string(operation.name) + ": too many arguments");
  }
  if (nb::object result = call_elementwise(operation, objects)) return result;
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
