#include "call.hpp"

#include "errors.hpp"
#include "treadle/base/error.hpp"

namespace treadle::python {
namespace {

using table::Datum;
using table::Takes;

/// Runs without Python's lock, and so lets go of the arguments too.
Datum consume(const table::Operation& operation, table::List& arguments) {
  table::List held = std::move(arguments);
  return operation(held);
}

Datum consume_with_target(const table::Operation& operation, table::List& arguments, Array& target) {
  table::List held = std::move(arguments);
  const auto give_back = [&](Datum* datum) { target = std::move(*datum->get_if<Array>()); };
  held[0].held = std::move(target);
  const std::unique_ptr<Datum, decltype(give_back)> lent(held.data(), give_back);
  return operation(held);
}

Datum run(const table::Operation& operation, std::span<PyObject* const> objects, table::List& arguments) {
  const Arguments given{operation.name, objects};
  ArrayObject* target = nullptr;
  arguments.reserve(operation.parameters.size());
  for (const table::Form form : operation.parameters) {
    const nb::handle object = arguments.size() < objects.size() ? objects[arguments.size()] : Py_None;
    if (form.takes == Takes::Target) {
      target = ArrayObject::of(object);
      if (target == nullptr) throw TypeError(std::string(operation.name) + ": can only change a treadle.Array");
    }
    arguments.push_back(form.takes == Takes::Target ? Datum() : given.datum(object, form.takes, form.list_depth > 0));
  }
  if (target == nullptr) return released([&] { return consume(operation, arguments); });
  return target->change([&](Array& value) { return consume_with_target(operation, arguments, value); });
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
  table::List arguments;
  try {
    return object_of(run(operation, objects, arguments));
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
