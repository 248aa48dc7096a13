#pragma once

#include "algorithms/bytes/words.hpp"

namespace treadle::bytes::decompression {

/// A thread's own part of a memory of words, or of half words if its values fit those.
struct Scratch {
  InOut<> words;
  Value<UIndex> first;

  Word operator[](const Word& k) const { return cast<std::uint32_t>(words[first + k]); }
  void store(const Word& k, const Word& word) const { words.store(first + k, cast(word, words.type())); }
  Scratch from(const Word& k) const { return {words, first + k}; }
};

/// A canonical Huffman code, whose codes come lowest bit first. A short code is looked up by its bits. A long one's
/// length is found by comparison, and its entry among those in the order of their codes.
class HuffmanCode {
 public:
  struct Shape {
    unsigned symbols;
    unsigned root_bits;  ///< Of a short code.
    unsigned most_bits = longest;

    /// The scratch that a code needs.
    unsigned words() const { return (1U << root_bits) + symbols + 3 * 16; }
  };

  /// An entry has its code's length in these bits, and the symbol's meaning in the others.
  static constexpr std::uint32_t length_mask = 15;
  static constexpr unsigned longest = 15;

  HuffmanCode(const Scratch& scratch, const Shape& shape);

  /// Makes the code in which `count` symbols have these lengths, and says whether there is one. It must use all bit
  /// strings, unless it has no code longer than a bit; the others then have a length of 1 and a meaning of 0.
  Value<bool> build(const Scratch& lengths, const Word& count, const std::function<Word(const Word&)>& meaning) const;

  /// The entry of the code that `bits` start with.
  Word entry(const Word& bits) const;

 private:
  /// Gives how many strings of `longest` bits start with a code.
  Word place_lengths() const;

  unsigned root_bits_;
  unsigned most_bits_;
  Scratch root_;    ///< By a code's first bits: its entry, or 0 if it is long.
  Scratch limits_;  ///< By length: the first string of `longest` bits that starts with a longer code.
  Scratch shifts_;  ///< By length: a code, less its place among the entries.
  Scratch counts_;  ///< By length, while building: how many codes there are, and then the next one.
  Scratch entries_;
};

}  // namespace treadle::bytes::decompression
