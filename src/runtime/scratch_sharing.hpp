#pragma once

#include "runtime/stream_state.hpp"

namespace treadle {

/// Lets scratch allocations whose dispatches do not interleave use one block, and drops those that this frees. Scratch
/// is what only the recording holds and no running work has touched, so its contents never outlive a replay.
void share_scratch(Recording& recording);

}  // namespace treadle
