#include "ops/table/row.hpp"
#include "treadle/ops/similarity.hpp"

namespace treadle::table {
namespace {

template <bytes::Metric metric>
Array byte_distance(const Array& a, const Array& b, const bytes::Offsets& a_offsets, const bytes::Offsets& b_offsets) {
  return bytes::distance(a, b, metric, a_offsets, b_offsets);
}

Array byte_similarity(const Array& a, const Array& b, const bytes::Offsets& a_offsets, const bytes::Offsets& b_offsets,
                      double prefix_weight) {
  return bytes::jaro_winkler(a, b, a_offsets, b_offsets, prefix_weight);
}

Array byte_simhash(const Array& data, unsigned n, const bytes::Offsets& offsets) {
  return bytes::simhash(data, n, offsets);
}

Array byte_minhash(const Array& data, unsigned n, const bytes::Offsets& offsets, std::int64_t permutations,
                   std::uint64_t seed) {
  return bytes::minhash(data, n, offsets, permutations, seed);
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
    {"bytes.jaro_winkler", byte_similarity, "a, b, a_offsets, b_offsets, prefix_weight"},
    {"bytes.simhash", byte_simhash, "data, n, offsets"},
    {"bytes.minhash", byte_minhash, "data, n, offsets, permutations, seed"},
    {"bytes.ngram_counts", byte_ngrams, "data, n, offsets -> grams, counts, offsets"},
};

}  // namespace
}  // namespace treadle::table
