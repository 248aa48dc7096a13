#pragma once

#include "interpreter_lock.hpp"

namespace treadle::python {

/// Adds the copies between arrays and objects with contiguous buffers.
void bind_transfers(nb::module_& module);

}  // namespace treadle::python
