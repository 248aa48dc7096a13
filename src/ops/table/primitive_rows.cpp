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
    {"primitives.reduce", primitives::reduce},
    {"primitives.inclusive_scan", primitives::inclusive_scan},
    {"primitives.exclusive_scan", primitives::exclusive_scan},
    {"primitives.select", primitives::select},
    {"primitives.partition", primitives::partition},
    {"primitives.unique", primitives::unique},
    {"primitives.run_length_encode", primitives::run_length_encode},
    {"primitives.reduce_by_key", primitives::reduce_by_key},
    {"primitives.inclusive_scan_by_key", primitives::inclusive_scan_by_key},
    {"primitives.exclusive_scan_by_key", primitives::exclusive_scan_by_key},
    {"primitives.segmented_reduce", primitives::segmented_reduce},
    {"primitives.segmented_inclusive_scan", primitives::segmented_inclusive_scan},
    {"primitives.segmented_exclusive_scan", primitives::segmented_exclusive_scan},
    {"primitives.segmented_sort", primitives::segmented_sort},
    {"primitives.sort_pairs", primitives::sort_pairs},
    {"primitives.merge", primitives::merge},
    {"primitives.top_k", primitives::top_k},
    {"primitives.histogram", histogram_in_range},
};

}  // namespace
}  // namespace treadle::table
