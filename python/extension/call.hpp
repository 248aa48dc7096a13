#pragma once

#include "convert.hpp"

namespace treadle::python {

/// Runs a row of the table on Python's objects. Arguments that are left out at the end are None.
nb::object call(const table::Operation& operation, std::span<PyObject* const> objects);

void bind_table(nb::module_& module);

}  // namespace treadle::python
