#pragma once

#include "runtime/stream/stream_state.hpp"

namespace treadle {

/// Whether only the recording holds it and no running work has touched it, so that its contents never outlive a replay.
inline bool is_scratch(const std::shared_ptr<Allocation>& recorded) {
  return recorded.use_count() == 1 && !recorded->was_used;
}

/// Lets scratch allocations whose dispatches do not interleave use one block, and drops those that this frees.
void share_scratch(Recording& recording);

}  // namespace treadle
