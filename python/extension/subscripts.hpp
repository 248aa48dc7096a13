// Indexing by integers, slices or a few positions, which loops do most, without the table's conversions. Anything else
// is left to it.
#pragma once

#include "array_object.hpp"

namespace treadle::python {

/// x[key], or no object.
nb::object try_get_items(PyObject* self, PyObject* key);

/// x[key] = values. Gives false, and does nothing, if it is left to the table.
bool try_set_items(PyObject* self, PyObject* key, PyObject* values);

}  // namespace treadle::python
