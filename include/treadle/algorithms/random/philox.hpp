// Counter-based random numbers in the kernel language. Each is a pure function of a key and a counter.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::random {

/// 64 random bits.
struct Bits {
  Value<std::uint32_t> low;
  Value<std::uint32_t> high;
};

/// Philox2x32 with 10 rounds (Salmon, Moraes, Dror and Shaw, 2011). For one key no two counters give the same bits.
Bits philox(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter);

// Each of these is made of that counter's bits, and where 64 are too few, of its bits under the complement of the key.

/// A float in [0, 1), with the same bits on every device.
Value<> uniform_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, DType type);
/// Of mean 0 and deviation 1. An f32 reaches 6.7 deviations, and an f64 9.4.
Value<> normal_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, DType type);
/// Of mean 1.
Value<> exponential_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, DType type);
/// An integer from 0 to `most`. No two are more than 1 + 2^-32 times as likely as each other, and with `wide` false
/// `most` is below 2^32.
Value<std::uint64_t> integer_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter,
                                const Value<std::uint64_t>& most, bool wide);

}  // namespace treadle::random
