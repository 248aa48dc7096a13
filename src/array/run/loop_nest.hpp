// Steps with strided accesses on the CPU, as loop nests whose inner loop is long and linear.
//
// A loop over flat positions would divide at every item and gather its operands. Here the divisions are made once a
// row, and operands with a stride of 1 are consecutive in the inner loop. Where the innermost axes are short, the inner
// loop runs along the first long one instead, over a block that stays in the cache.
#pragma once

#include "array/run/buffer_assignment.hpp"

namespace treadle::lazy {

/// Launches the first step of `memory`, which has no stage and no filter. Gives false, and launches nothing, unless the
/// device is the CPU and the step has such rows.
bool run_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream);

/// The same for a reduction along the last axis.
bool reduce_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream);

/// A shorter row is reduced beside its neighbours, one in each lane.
inline constexpr std::uint64_t least_folded_row = 32;

/// Whether a fold should first compute a block of the program's items, in a long loop.
inline bool is_costly(const FusedProgram& program) { return program.weight > 36; }

/// The least multiple of `length` positions over which the programs' short inner axes all come round, so that
/// positions which are that far apart are linear for long. It is `length` if that would be too many.
std::int64_t period_of(const Step& step, std::int64_t length);

}  // namespace treadle::lazy
