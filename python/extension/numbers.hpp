// Python's and NumPy's numbers, read without making an array.
#pragma once

#include "array_object.hpp"

namespace treadle::python {

/// Gives the number of a float, a complex, an int of 64 bits, a bool, one of NumPy's scalars or one of ours that the
/// host knows. For any other object it gives null.
const KnownNumber* number_of(PyObject* object, KnownNumber& storage);

}  // namespace treadle::python
