#pragma once

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes {

/// Writes one thread's bits from any bit of a zeroed buffer on. Threads may share a word.
class BitWriter {
 public:
  /// Bytes from `end_byte` on are dropped.
  BitWriter(const InOut<std::uint32_t>& words, const Value<std::uint64_t>& first_bit,
            const Value<std::uint64_t>& end_byte);

  /// The value has no more than `bits` bits. The highest goes first.
  void put(const Word& value, unsigned bits);
  /// All that the thread writes, none of which is to be dropped.
  void put_only(const Tuple& words);
  /// Ends the writing.
  void flush() const;

 private:
  InOut<std::uint32_t> words_;
  Var<Index> word_;
  Var<std::uint32_t> room_;  ///< In bytes, from that word on.
  Var<std::uint32_t> used_;  ///< Of its bits.
  Var<std::uint32_t> held_{0};
};

}  // namespace treadle::bytes
