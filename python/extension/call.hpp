#pragma once

#include "convert.hpp"

namespace treadle::python {

/// Runs a row of the table on Python's objects. Arguments that are left out at the end are None.
nb::object call(const table::Operation& operation, std::span<PyObject* const> objects);

/// Sets the operand and gives true if the object is an array, a float, a bool or an int64. It needs no conversion then.
bool take_operand(PyObject* object, table::Operation::Operand& operand);
/// The same for each object, if the arrays' axes are in order too.
bool take_plain_operands(std::span<PyObject* const> objects, std::span<table::Operation::Operand> operands);

void bind_table(nb::module_& module);

}  // namespace treadle::python
