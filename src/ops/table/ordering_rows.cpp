// The rows of sorting, sets, histograms and random numbers.
#include "ops/table/drawing.hpp"
#include "ops/table/row.hpp"
#include "treadle/ops/random.hpp"
#include "treadle/ops/sets.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::table {
namespace {

const Rows ordering_rows = {
    {"sort", static_cast<Array (*)(const Array&, OptionalAxis, bool)>(sort), "x, axis, descending"},
    {"argsort", static_cast<Array (*)(const Array&, OptionalAxis, bool)>(argsort), "x, axis, descending"},
    {"lexsort", lexsort, "keys, axis"},
    {"partition", static_cast<Array (*)(const Array&, const Shape&, OptionalAxis)>(partition), "x, kth, axis"},
    {"argpartition", argpartition, "x, kth, axis"},
    {"searchsorted", searchsorted, "sorted, values, side, sorter"},
    {"quantile", quantile, "x, q, axes, keepdims, method"},
    {"nanquantile", nanquantile, "x, q, axes, keepdims, method"},
    {"percentile", percentile, "x, q, axes, keepdims, method"},
    {"nanpercentile", nanpercentile, "x, q, axes, keepdims, method"},
    {"median", median, "x, axes, keepdims"},
    {"nanmedian", nanmedian, "x, axes, keepdims"},
    {"unique_values", unique_values, "x, equal_nan"},
    {"unique_counts", unique_counts, "x, equal_nan -> values, counts"},
    {"unique_all",
     [](const Array& x, OptionalAxis axis, bool equal_nan) {
       const auto [values, indices, inverse, counts] = unique_all(x, axis, equal_nan);
       return std::array{values, indices, inverse, counts};
     },
     "x, axis, equal_nan -> values, indices, inverse, counts"},
    {"isin", isin, "x, candidates, invert"},
    {"union1d", union1d, "a, b"},
    {"intersect1d", intersect1d, "a, b"},
    {"setdiff1d", setdiff1d, "a, b"},
    {"setxor1d", setxor1d, "a, b"},
    {"bincount", bincount, "x, weights, least_length"},
    {"histogram",
     [](const Array& x, const Array& bins, const std::optional<std::vector<double>>& range,
        const std::optional<Array>& weights, bool density) {
       const auto [counts, edges] = histogram(x, bins, range, weights, density);
       return std::pair(counts, edges);
     },
     "x, bins, range, weights, density -> counts, edges"},
    {"random.seed",
     [](std::uint64_t seed, const Place& place) {
       const Generator generator(seed, place);
       return std::pair(generator.key(), generator.counter());
     },
     "seed, place -> key, counter"},
    {"random.random", Drawing<&Generator::random>::call, "key, counter, shape, type -> draws, counter"},
    {"random.uniform", Drawing<&Generator::uniform>::call, "key, counter, low, high, shape, type -> draws, counter"},
    {"random.standard_normal", Drawing<&Generator::standard_normal>::call,
     "key, counter, shape, type -> draws, counter"},
    {"random.normal", Drawing<&Generator::normal>::call,
     "key, counter, mean, deviation, shape, type -> draws, counter"},
    {"random.standard_exponential", Drawing<&Generator::standard_exponential>::call,
     "key, counter, shape, type -> draws, counter"},
    {"random.exponential", Drawing<&Generator::exponential>::call, "key, counter, mean, shape, type -> draws, counter"},
    {"random.integers", Drawing<&Generator::integers>::call,
     "key, counter, low, high, shape, type, endpoint -> draws, counter"},
    {"random.permutation", Drawing<&Generator::permutation>::call, "key, counter, x, axis -> draws, counter"},
    {"random.choice", Drawing<&Generator::choice>::call,
     "key, counter, x, shape, replace, probabilities, axis -> draws, counter"},
};

}  // namespace
}  // namespace treadle::table
