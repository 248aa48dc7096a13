#pragma once

#include <cstdint>
#include <vector>

namespace treadle::signal {

/// Whether each prime factor is small enough for a butterfly, whose code grows with its square.
bool is_smooth(std::uint64_t length);

/// The fewest factors, about equal and the largest first, of which each is a prime or at most `most`.
std::vector<std::uint64_t> balanced_factors(std::uint64_t length, std::uint64_t most);

}  // namespace treadle::signal
