// Bytes, four at a time. A word's first byte is its lowest.
#pragma once

#include "algorithms/bytes/byte_range.hpp"

namespace treadle::bytes {

using Word = Value<std::uint32_t>;

Word swap_bytes(const Word& word);
/// The 32 bits from bit `first` of `low` on, which go on into `high`. `first` is at most 32.
Word bits_from(const Word& low, const Word& high, const Word& first);
/// The word's first `count` bytes, and zeros for any others.
Word first_bytes(const Word& word, const Word& count);
/// Byte `k` of some words.
Byte byte_among(const Tuple& words, const Word& k);

/// Each two words as a u64, with the first lowest.
Tuple long_words(const Tuple& words);

/// The word at `at`, where fewer than 4 bytes are left. Those past the end are 0.
Word partial_word(const In<std::uint8_t>& data, const Value<UIndex>& at);
/// `count` words, a multiple of 4, from any byte on. Bytes from `end` on are 0.
Tuple load_block(const In<std::uint8_t>& data, const Value<UIndex>& at, const Value<UIndex>& end, unsigned count);

/// A table in shared memory, where threads can look up different entries at once. The whole workgroup calls it.
In<std::uint32_t> shared_table(std::size_t size, const std::function<Word(const Word&)>& entry);

}  // namespace treadle::bytes
