// How alike messages are. docs/reference/similarity.md is the manual.
#pragma once

#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::bytes {

/// The distance of each pair, as int64. A side without offsets is one message, which is paired with all of the other's.
Array distance(const Array& a, const Array& b, Metric metric, const Offsets& a_offsets = {},
               const Offsets& b_offsets = {});

/// The similarity of each pair, in the default float. With a weight of 0 it is Jaro's.
Array jaro_winkler(const Array& a, const Array& b, const Offsets& a_offsets = {}, const Offsets& b_offsets = {},
                   double prefix_weight = 0.1);

/// A uint64 for each message, from its runs of n bytes. Those of similar messages differ in few bits.
Array simhash(const Array& data, unsigned n = 4, const Offsets& offsets = {});

/// A row of uint32 for each message. The share of places in which two rows agree estimates the Jaccard similarity of
/// the messages' sets of runs of n bytes.
Array minhash(const Array& data, unsigned n = 5, const Offsets& offsets = {}, std::int64_t permutations = 128,
              std::uint64_t seed = 1);

/// Grams are uint64, and the others int64. Their number stays on the device.
Ngrams<Array> ngram_counts(const Array& data, unsigned n, const Offsets& offsets = {});

}  // namespace treadle::bytes
