// The kernel language, for treadle.lang. Python has no numerics of it: each call here is one of the library's.
#pragma once

#include "interpreter_lock.hpp"
#include "treadle/lang/value.hpp"

namespace treadle::python {

/// A file and a line of Python.
using Line = std::pair<std::string_view, std::uint32_t>;
/// Gives all that is traced from now on that line.
Where traced_at(const Line& line);

/// Takes a bool, an integer of up to 64 bits or a float.
Scalar number_from(nb::handle object);
DType dtype_from(std::string_view name);

void bind_language(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_formula(nb::module_& module);
void bind_tiles(nb::module_& module);

}  // namespace treadle::python
