// Fixed strings. Each has an anchor: a few of its bytes, with no wildcard among them. A search hashes the bytes at
// every offset, asks a table of bits whether any anchor has that hash, and only then compares.
#pragma once

#include "algorithms/bytes/search/hit_list.hpp"

namespace treadle::bytes {

struct FixedString {
  std::uint32_t pattern;
  std::vector<MaskedByte> bytes;
};

/// Nothing unless the expression is a fixed string that has an anchor.
std::optional<std::vector<MaskedByte>> as_fixed_string(const Expression& expression);

/// How a set's anchors are hashed.
struct AnchorShapes {
  std::vector<std::uint32_t> lengths;  ///< From 1 to 8.
  std::uint32_t mask = ~0U;            ///< Of each word. It drops the bit of a letter's case, if any string ignores it.

  /// Of the bytes that start two words. It serves the host's numbers and a kernel's.
  template <class T>
  T hash(std::uint32_t length, const T& low, const T& high) const {
    const auto kept = [&](std::uint32_t bytes) { return bytes >= 4 ? mask : mask & ~(~0U << (8 * bytes)); };
    const T front = (low & kept(length)) * 0x9e3779b1U;
    return length <= 4 ? front : T(front + (high & kept(length - 4)) * 0x85ebca6bU);
  }
};

/// A set of fixed strings on one device.
struct LiteralTable {
  /// The words of an entry. Its text is a value and a mask for each 4 bytes.
  enum Entry : std::uint8_t { Hash, Number, Sizes, Text, EntryWords };
  /// Sizes holds the length, the anchor's offset and the anchor's length, in so many bits each.
  static constexpr unsigned size_bits = 13;

  AnchorShapes shapes;
  /// All anchors' hashes, if they are so few that comparing with each beats the table of bits.
  std::vector<Param> few_hashes;
  std::uint32_t filter_bits = 0;  ///< The highest so many of a hash choose a word of that table, and the next 5 a bit.
  Param bucket_shift{0U};
  std::uint32_t most_turns = 0;  ///< That comparing may take at one offset.
  /// The table of bits; then where each bucket's entries begin, and where the last's end; the entries; their texts.
  Buffer<std::uint32_t> words;

  void add_to(KernelCall& call) const {
    call.with(shapes.lengths, shapes.mask, few_hashes, filter_bits, bucket_shift, words);
  }
};

LiteralTable literal_table(Stream& stream, const std::vector<FixedString>& strings);

void find_literals(Stream& stream, const Chunk& chunk, const LiteralTable& table, const SearchOptions& options,
                   HitList& hits);

}  // namespace treadle::bytes
