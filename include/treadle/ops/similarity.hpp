// How alike messages are. docs/reference/similarity.md is the manual.
#pragma once

#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::bytes {

/// The distance of each pair, as int64. A side without offsets is one message, which is paired with all of the other's.
Array distance(const Array& a, const Array& b, Metric metric, const Offsets& a_offsets = {},
               const Offsets& b_offsets = {});

/// Grams are uint64, and the others int64. Their number stays on the device.
Ngrams<Array> ngram_counts(const Array& data, unsigned n, const Offsets& offsets = {});

}  // namespace treadle::bytes
