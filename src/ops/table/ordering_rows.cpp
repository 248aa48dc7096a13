// The rows of sorting, sets, histograms and random numbers.
#include "ops/table/row.hpp"
#include "treadle/ops/random.hpp"
#include "treadle/ops/sets.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::table {
namespace {

using random::Generator;

/// A generator's method as a function of its state, which gives the draws and the next counter.
template <auto method>
struct Drawing;

template <class... Parameters, Array (Generator::*method)(Parameters...)>
struct Drawing<method> {
  static std::pair<Array, std::uint64_t> call(const Array& key, std::uint64_t counter, Parameters... arguments) {
    Generator generator(key, counter);
    Array drawn = (generator.*method)(arguments...);
    return {std::move(drawn), generator.counter()};
  }
};

const Rows ordering_rows = {
    {"sort", static_cast<Array (*)(const Array&, OptionalAxis, bool)>(sort)},
    {"argsort", static_cast<Array (*)(const Array&, OptionalAxis, bool)>(argsort)},
    {"lexsort", lexsort},
    {"partition", static_cast<Array (*)(const Array&, const Shape&, OptionalAxis)>(partition)},
    {"argpartition", argpartition},
    {"searchsorted", searchsorted},
    {"quantile", quantile},
    {"nanquantile", nanquantile},
    {"median", median},
    {"nanmedian", nanmedian},
    {"unique_values", unique_values},
    {"unique_all",
     [](const Array& x, OptionalAxis axis, bool equal_nan) {
       const auto [values, indices, inverse, counts] = unique_all(x, axis, equal_nan);
       return std::array{values, indices, inverse, counts};
     }},
    {"isin", isin},
    {"union1d", union1d},
    {"intersect1d", intersect1d},
    {"setdiff1d", setdiff1d},
    {"setxor1d", setxor1d},
    {"bincount", bincount},
    {"histogram",
     [](const Array& x, const Array& bins, const std::optional<std::vector<double>>& range,
        const std::optional<Array>& weights, bool density) {
       const auto [counts, edges] = histogram(x, bins, range, weights, density);
       return std::pair(counts, edges);
     }},
    {"random.seed",
     [](std::uint64_t seed, const Place& place) {
       const Generator generator(seed, place);
       return std::pair(generator.key(), generator.counter());
     }},
    {"random.random", Drawing<&Generator::random>::call},
    {"random.uniform", Drawing<&Generator::uniform>::call},
    {"random.standard_normal", Drawing<&Generator::standard_normal>::call},
    {"random.normal", Drawing<&Generator::normal>::call},
    {"random.standard_exponential", Drawing<&Generator::standard_exponential>::call},
    {"random.exponential", Drawing<&Generator::exponential>::call},
    {"random.integers", Drawing<&Generator::integers>::call},
    {"random.permutation", Drawing<&Generator::permutation>::call},
    {"random.choice", Drawing<&Generator::choice>::call},
};

}  // namespace
}  // namespace treadle::table
