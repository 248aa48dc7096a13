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
    {"primitives.reduce", primitives::reduce, "x, op"},
    {"primitives.inclusive_scan", primitives::inclusive_scan, "x, op"},
    {"primitives.exclusive_scan", primitives::exclusive_scan, "x, op"},
    {"primitives.select", primitives::select, "x, flags"},
    {"primitives.partition", primitives::partition, "x, flags -> items, count"},
    {"primitives.unique", primitives::unique, "x"},
    {"primitives.run_length_encode", primitives::run_length_encode, "x -> values, lengths"},
    {"primitives.reduce_by_key", primitives::reduce_by_key, "keys, values, op -> keys, totals"},
    {"primitives.inclusive_scan_by_key", primitives::inclusive_scan_by_key, "keys, values, op"},
    {"primitives.exclusive_scan_by_key", primitives::exclusive_scan_by_key, "keys, values, op"},
    {"primitives.segmented_reduce", primitives::segmented_reduce, "x, offsets, op"},
    {"primitives.segmented_inclusive_scan", primitives::segmented_inclusive_scan, "x, offsets, op"},
    {"primitives.segmented_exclusive_scan", primitives::segmented_exclusive_scan, "x, offsets, op"},
    {"primitives.segmented_sort", primitives::segmented_sort, "x, offsets, descending"},
    {"primitives.sort_pairs", primitives::sort_pairs, "keys, values, descending -> keys, values"},
    {"primitives.merge", primitives::merge, "first, second"},
    {"primitives.top_k", primitives::top_k, "x, k, largest -> values, indices"},
    {"primitives.histogram", histogram_in_range, "x, bins, range"},
};

}  // namespace
}  // namespace treadle::table
