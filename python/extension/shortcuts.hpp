// Python's objects as the operands of a Shortcut.
#pragma once

#include "array_object.hpp"

namespace treadle::python {

/// The shortcut of an elementwise row that takes only arrays. It lasts until the process ends.
const Shortcut& shortcut_of(const table::Operation& operation);

/// The result for one or two objects, or no object.
nb::object try_shortcut(const Shortcut& shortcut, std::span<PyObject* const> objects);
/// Gives whether the result for two objects was written to the first.
bool try_shortcut_in_place(const Shortcut& shortcut, std::span<PyObject* const> objects);

}  // namespace treadle::python
