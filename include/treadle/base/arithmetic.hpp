#pragma once

#include <cstdint>

namespace treadle {

/// The number of pieces of `piece` items that cover `count` items.
constexpr std::uint64_t ceil_div(std::uint64_t count, std::uint64_t piece) {
  return count / piece + (count % piece != 0 ? 1 : 0);
}

/// `multiple` is any number but 0, not only a power of two. A result past 2^64 - 1 wraps.
constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t multiple) {
  return ceil_div(count, multiple) * multiple;
}

/// A word whose lowest `count` bits (0 to 64) are set.
constexpr std::uint64_t low_bits(unsigned count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

}  // namespace treadle
