#pragma once

#include "interpreter_lock.hpp"

namespace treadle::python {

/// Adds TraceCache and StreamPosition.
void bind_compile(nb::module_& module);

}  // namespace treadle::python
