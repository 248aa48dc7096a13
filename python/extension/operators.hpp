#pragma once

#include <vector>

#include "interpreter_lock.hpp"

namespace treadle::python {

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

/// The slots of Array's arithmetic, comparisons, in-place forms and brackets. They skip the lookup of a method.
std::vector<PyType_Slot> operator_slots();

}  // namespace treadle::python
