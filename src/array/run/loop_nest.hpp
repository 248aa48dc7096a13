// Elementwise steps with strided accesses on the CPU, as a loop over rows around a loop over columns.
//
// A loop over flat positions would divide at every item and gather its operands. Here the divisions are made once a
// row, and operands with a stride of 1 are consecutive in the inner loop, which the C compiler can then vectorize.
#pragma once

#include "array/run/buffer_assignment.hpp"

namespace treadle::lazy {

/// Launches the first step of `memory`, which has no stage and no filter. Gives false, and launches nothing, unless the
/// device is the CPU and the step has such rows.
bool run_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream);

}  // namespace treadle::lazy
