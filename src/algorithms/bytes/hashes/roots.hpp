#pragma once

#include <cstdint>
#include <vector>

namespace treadle::bytes {

/// The first 64 bits of the fraction of the `degree`th root of each of the first `count` primes.
std::vector<std::uint64_t> prime_root_fractions(unsigned degree, unsigned count);

}  // namespace treadle::bytes
