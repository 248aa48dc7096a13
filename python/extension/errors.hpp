#pragma once

#include "interpreter_lock.hpp"

namespace treadle::python {

/// Adds the error types that Python has no name for, and has nanobind translate ours.
void bind_errors(nb::module_& module);

/// Sets Python's error indicator from any exception.
void set_error(const std::exception_ptr& exception);

/// The body of a function that Python calls directly. It gives null, with the error set, if `work` throws.
template <class Work>
PyObject* guarded(const Work& work) {
  try {
    return work().release().ptr();
  } catch (...) {
    set_error(std::current_exception());
    return nullptr;
  }
}

}  // namespace treadle::python
