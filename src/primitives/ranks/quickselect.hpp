// Selection by one CPU thread. Its vectors pack the keys on one side of a pivot faster than it could count them in
// bins, as a workgroup of many threads does.
#pragma once

#include "primitives/ranks/rank_job.hpp"

namespace treadle::primitives {

/// The key that has a rank below `count`, among the first of a packed_array(). It scrambles them.
RankedKey quickselect(const InOut<>& keys, const Value<std::uint32_t>& count, const Value<std::uint32_t>& rank);

/// The room to give a thread's keys for lines of a length. A kernel with little can run on the calling thread.
std::uint32_t room_for_line(std::uint64_t length);

}  // namespace treadle::primitives
