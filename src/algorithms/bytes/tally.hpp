#pragma once

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes {

/// Standard WebGPU has no 64-bit atomics, so a tally is two words with a carry.
inline void add_to_tally(const InOut<std::uint32_t>& words, const Value<UIndex>& tally, const Word& amount) {
  if_(amount != 0,
      [&] { if_(words.atomic_add(2 * tally, amount) > ~amount, [&] { words.atomic_add(2 * tally + 1, 1); }); });
}

}  // namespace treadle::bytes
