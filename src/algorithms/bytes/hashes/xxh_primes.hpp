// What XXH32, XXH64 and XXH3 share.
#pragma once

#include <array>

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes {

using Long = Value<std::uint64_t>;

/// The specification numbers them from 1.
constexpr std::array<std::uint32_t, 6> xxh_prime32 = {0, 0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1};
constexpr std::array<std::uint64_t, 6> xxh_prime64 = {
    0, 0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9, 0x85ebca77c2b2ae63, 0x27d4eb2f165667c5};

inline Value<std::uint64_t> xxh64_avalanche(Value<std::uint64_t> h) {
  h = (h ^ (h >> 33)) * xxh_prime64[2];
  h = (h ^ (h >> 29)) * xxh_prime64[3];
  return h ^ (h >> 32);
}

}  // namespace treadle::bytes
