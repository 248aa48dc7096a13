#pragma once

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes {

/// Writes one thread's bits from any bit of a zeroed array on. Threads may share a word.
class BitWriter {
 public:
  /// Bytes from `end_byte` on are dropped.
  BitWriter(const InOut<std::uint32_t>& words, const Word& first_bit, const Word& end_byte);

  /// The value has no more than `bits` bits. The highest goes first.
  void put(const Word& value, unsigned bits);
  /// All that the thread writes, none of which is to be dropped. Under 32 of the last bits do not count, and are 0.
  void put_only(const Tuple& words, const Word& bits) const;
  /// Ends the writing.
  void flush() const;

 private:
  InOut<std::uint32_t> words_;
  Var<std::uint32_t> word_;
  Var<std::uint32_t> room_;  ///< In bytes, from that word on.
  Var<std::uint32_t> used_;  ///< Of its bits.
  Var<std::uint32_t> held_{0};
};

}  // namespace treadle::bytes
