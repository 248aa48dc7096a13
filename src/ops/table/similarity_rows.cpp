#include "ops/table/row.hpp"
#include "treadle/ops/similarity.hpp"

namespace treadle::table {
namespace {

template <bytes::Metric metric>
Array byte_distance(const Array& a, const Array& b, const bytes::Offsets& a_offsets, const bytes::Offsets& b_offsets) {
  return bytes::distance(a, b, metric, a_offsets, b_offsets);
}

std::vector<Array> byte_ngrams(const Array& data, unsigned n, const bytes::Offsets& offsets) {
  const bytes::Ngrams<Array> made = bytes::ngram_counts(data, n, offsets);
  return {made.grams, made.counts, made.offsets};
}

const Rows similarity_rows = {
    {"bytes.hamming", byte_distance<bytes::Metric::Hamming>, "a, b, a_offsets, b_offsets"},
    {"bytes.levenshtein", byte_distance<bytes::Metric::Levenshtein>, "a, b, a_offsets, b_offsets"},
    {"bytes.optimal_string_alignment", byte_distance<bytes::Metric::OptimalStringAlignment>,
     "a, b, a_offsets, b_offsets"},
    {"bytes.damerau_levenshtein", byte_distance<bytes::Metric::DamerauLevenshtein>, "a, b, a_offsets, b_offsets"},
    {"bytes.ngram_counts", byte_ngrams, "data, n, offsets -> grams, counts, offsets"},
};

}  // namespace
}  // namespace treadle::table
