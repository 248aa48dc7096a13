#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// What counts as one edit.
enum class Metric : std::uint8_t {
  Hamming,                 ///< A changed byte, or one past the shorter message's end.
  Levenshtein,             ///< A changed, added or removed byte.
  OptimalStringAlignment,  ///< Also an exchange of two neighbours, which are then edited no more.
  DamerauLevenshtein,      ///< Also an exchange of two neighbours, without that restriction.
};

/// In bytes, for any metric but Hamming's. The work is the product of a pair's lengths.
constexpr std::uint64_t longest_edited_message = 1 << 24;

/// How many pairs two batches make: they have one count, or one has a single message. Otherwise throws ArgumentError.
std::uint64_t pair_count(std::uint64_t a, std::uint64_t b);

/// The fewest edits that turn one message of each pair into the other. Except for Hamming's, it waits for the length of
/// the longest message.
void distance(Stream& stream, const Messages& a, const Messages& b, Metric metric,
              const Buffer<std::uint64_t>& distances);

/// Each message's distinct runs of n bytes, in ascending order.
template <class T>
struct Ngrams {
  T grams;    ///< The bytes as a u64, with the first highest.
  T counts;   ///< How often each occurs in its message, overlaps included.
  T offsets;  ///< Cut both into messages.
};

/// Throws ArgumentError unless n is from 1 to 8.
void require_ngram_length(unsigned n);
/// `grams` and `counts` have room for an item a byte.
void ngram_counts(Stream& stream, const Messages& messages, unsigned n, const Ngrams<Buffer<std::uint64_t>>& results);

}  // namespace treadle::bytes
