// What a For may have in place of an Unroll, for the CPU's vectoriser.
#pragma once

#include <cstdint>

namespace treadle::ir {

/// Each of its stores is to a Local array, at a u32 variable that then grows by 0 or 1. Such a store may also overwrite
/// up to `packing_slack` items from there on, and may come after the loads of later iterations.
inline constexpr std::uint64_t packing_iterations = 3;
inline constexpr std::uint64_t packing_slack = 16;

/// Its iterations are a workgroup's threads, so their accesses may interleave in any order. Only lowering sets it.
inline constexpr std::uint64_t concurrent_iterations = 4;

}  // namespace treadle::ir
