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

/// Throws ArgumentError unless it is from 0 to 0.25.
void require_prefix_weight(double weight);

/// For each pair, from 0 to 1, as f32 or f64. With a weight of 0 it is Jaro's similarity. One thread takes a pair.
void jaro_winkler(Stream& stream, const Messages& a, const Messages& b, double prefix_weight,
                  const Buffer<>& similarities);

/// A message's shingles are its runs of n bytes, or all of a shorter one. Throws ArgumentError unless n is from 1
/// to 31.
void require_shingle_length(unsigned n);

/// Each bit is set if it is set in the XXH64 of more than half of the message's shingles.
void simhash(Stream& stream, const Messages& messages, unsigned n, const Buffer<std::uint64_t>& fingerprints);

/// `signatures` has a row for each message, with the least hash of its shingles under each of some permutations.
void minhash(Stream& stream, const Messages& messages, unsigned n, std::uint64_t seed,
             const Buffer<std::uint32_t>& signatures);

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
