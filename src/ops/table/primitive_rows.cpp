#include "ops/table/row.hpp"
#include "treadle/ops/primitives.hpp"

namespace treadle::table {
namespace {

Array histogram_in_range(const Array& x, std::int64_t bins, Datum& range) {
  if (range.is_nothing()) return primitives::histogram(x, bins);
  const Given given = {range, "histogram"};
  List& ends = given.list();
  if (ends.size() != 2 || ends[0].get_if<Scalar>() == nullptr || ends[1].get_if<Scalar>() == nullptr) {
    given.refuse("a range of two real numbers");
  }
  return primitives::histogram(x, bins, *ends[0].get_if<Scalar>(), *ends[1].get_if<Scalar>());
}

const Rows primitive_rows = {
    {"primitives.reduce", primitives::reduce, "x, op: Monoid='sum'",
     "The combination of all items, or the identity if there are none."},
    {"primitives.inclusive_scan", primitives::inclusive_scan, "x, op: Monoid='sum'",
     "For each item, the combination of the items up to and including it."},
    {"primitives.exclusive_scan", primitives::exclusive_scan, "x, op: Monoid='sum'",
     "For each item, the combination of the items before it. The first result is the identity."},
    {"primitives.select", primitives::select, "x, flags", "The items whose flag is true, in order."},
    {"primitives.partition", primitives::partition, "x, flags -> items, count",
     "The items whose flag is true and then the others, each in order; and the number of the first."},
    {"primitives.unique", primitives::unique, "x", "The first item of each run of equal neighbours."},
    {"primitives.run_length_encode", primitives::run_length_encode, "x -> values, lengths",
     "Each run's item, and its length as int64."},
    {"primitives.reduce_by_key", primitives::reduce_by_key, "keys, values, op: Monoid='sum' -> keys, totals",
     "For each run of equal keys, the key, and the combination of its values."},
    {"primitives.inclusive_scan_by_key", primitives::inclusive_scan_by_key, "keys, values, op: Monoid='sum'",
     "inclusive_scan() that starts afresh with each run of equal keys."},
    {"primitives.exclusive_scan_by_key", primitives::exclusive_scan_by_key, "keys, values, op: Monoid='sum'",
     "exclusive_scan() that starts afresh with each run of equal keys."},
    {"primitives.segmented_reduce", primitives::segmented_reduce, "x, offsets, op: Monoid='sum'",
     "reduce() of each segment."},
    {"primitives.segmented_inclusive_scan", primitives::segmented_inclusive_scan, "x, offsets, op: Monoid='sum'",
     "inclusive_scan() of each segment."},
    {"primitives.segmented_exclusive_scan", primitives::segmented_exclusive_scan, "x, offsets, op: Monoid='sum'",
     "exclusive_scan() of each segment."},
    {"primitives.segmented_sort", primitives::segmented_sort, "x, offsets, *, descending=False",
     "The items with each segment sorted."},
    {"primitives.sort_pairs", primitives::sort_pairs, "keys, values, *, descending=False -> keys, values",
     "The sorted keys, and the values in their order. Equal keys keep their order."},
    {"primitives.merge", primitives::merge, "first, second", "Two ascending arrays of one dtype as one."},
    {"primitives.top_k", primitives::top_k, "x, k, largest -> values, indices"},
    {"primitives.top_k_along", primitives::top_k_along, "x, k, axis, largest -> values, indices"},
    {"primitives.histogram", histogram_in_range, "x, bins, range: tuple[float, float] | None=None",
     "How many items fall in each bin, as int64. Others are left out.\n\nWithout a range, each integer from 0 to below "
     "`bins` is a bin. With one the bins are even: NumPy's for floats, and for integers exact, without the upper end."},
};

}  // namespace
}  // namespace treadle::table
