#pragma once

#include "runtime/stream/stream_state.hpp"

namespace treadle {

/// Whether only the recording holds it and no running work has touched it, so that its contents never outlive a replay.
inline bool is_scratch(const std::shared_ptr<Allocation>& recorded) {
  return recorded.use_count() == 1 && !recorded->was_used;
}

/// When some memory is first and last used, and how much.
struct Lifetime {
  std::size_t first = SIZE_MAX;
  std::size_t last = 0;
  std::uint64_t bytes = 0;
};

struct SharedBlocks {
  std::vector<std::uint32_t> block_of;  ///< For each lifetime.
  std::vector<std::uint64_t> bytes;     ///< For each block: the most that any of its lifetimes needs.
};

/// Gives lifetimes that do not overlap the same block.
SharedBlocks share_blocks(const std::vector<Lifetime>& lifetimes);

/// Lets scratch allocations whose dispatches do not interleave use one block, and drops those that this frees.
void share_scratch(Recording& recording);

}  // namespace treadle
