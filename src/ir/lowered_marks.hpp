// What lowering records in a node for later passes. No kernel has it as written.
#pragma once

#include <cstdint>

namespace treadle::ir {

/// In place of a For's Unroll: its iterations are a workgroup's threads, so their accesses may interleave in any order.
inline constexpr std::uint64_t concurrent_iterations = 3;

}  // namespace treadle::ir
