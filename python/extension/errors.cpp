#include "errors.hpp"

#include <string>
#include <system_error>

#include "treadle/base/error.hpp"
#include "treadle/ops/linalg.hpp"

namespace treadle::python {
namespace {

PyObject* device_error = nullptr;
PyObject* kernel_error = nullptr;
PyObject* execution_error = nullptr;
PyObject* unsupported_error = nullptr;
PyObject* axis_error = nullptr;
PyObject* linalg_error = nullptr;

template <class Kind>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

/// A failed check's message follows its kernel's name.
bool is_failed_index_check(std::string_view message) {
  return message.find(": index out of bounds") != std::string_view::npos;
}

PyObject* python_type_of(const std::exception& error) {
  if (is_a<TypeError>(error)) return PyExc_TypeError;
  if (is_a<AxisError>(error)) return axis_error;
  if (is_a<IndexError>(error)) return PyExc_IndexError;
  if (is_a<OverflowError>(error)) return PyExc_OverflowError;
  if (is_a<linalg::LinAlgError>(error)) return linalg_error;
  if (is_a<ArgumentError>(error)) return PyExc_ValueError;
  if (is_a<OutOfMemoryError>(error) || is_a<std::bad_alloc>(error)) return PyExc_MemoryError;
  if (is_a<KernelError>(error)) return kernel_error;
  if (is_a<DeviceError>(error)) return device_error;
  if (is_a<UnsupportedError>(error)) return unsupported_error;
  if (is_a<ExecutionError>(error)) return is_failed_index_check(error.what()) ? PyExc_IndexError : execution_error;
  return PyExc_RuntimeError;
}

/// A message may quote a damaged file.
nb::object message_of(const std::exception& error) {
  const std::string_view text = error.what();
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

PyObject* add_error(nb::module_& module, const char* name, PyObject* base, const char* doc) {
  const nb::handle type = PyErr_NewExceptionWithDoc((std::string("treadle.") + name).c_str(), doc, base, nullptr);
  module.attr(name) = type;
  return type.ptr();
}

}  // namespace

void set_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const ErrorIsSet&) {
    return;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), message_of(error)).ptr());
  } catch (const std::exception& error) {
    PyErr_SetObject(python_type_of(error), message_of(error).ptr());
  }
}

void bind_errors(nb::module_& module) {
  device_error = add_error(module, "DeviceError", PyExc_RuntimeError, "A device is missing, or its driver failed.");
  kernel_error = add_error(module, "KernelError", PyExc_ValueError, "A kernel breaks a rule of the language.");
  // NumPy raises ValueError for what is found here only on the device, such as the maximum of no items.
  const nb::tuple both = nb::make_tuple(nb::handle(PyExc_RuntimeError), nb::handle(PyExc_ValueError));
  execution_error = add_error(module, "ExecutionError", both.ptr(), "A kernel failed while it ran.");
  unsupported_error =
      add_error(module, "UnsupportedError", PyExc_NotImplementedError, "The device lacks something, or has a limit.");
  axis_error = nb::object(nb::module_::import_("numpy.exceptions").attr("AxisError")).release().ptr();
  linalg_error = nb::object(nb::module_::import_("numpy.linalg").attr("LinAlgError")).release().ptr();
  nb::register_exception_translator([](const std::exception_ptr& exception, void*) { set_error(exception); });
}

}  // namespace treadle::python
