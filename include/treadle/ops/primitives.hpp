// The primitives, on arrays of one axis and real items. They promote nothing. The work that makes an operand fuses in,
// and a length that depends on the data stays on the device. `op` is "sum", "prod", "min", "max", "any" or "all".
#pragma once

#include <utility>

#include "treadle/array/array.hpp"

namespace treadle::primitives {

/// Two results, in the order that the function's comment names them.
using ArrayPair = std::pair<Array, Array>;

/// The identity if there are no items.
Array reduce(const Array& x, std::string_view op = "sum");
/// For each item, the combination of those up to it, or of those before it.
Array inclusive_scan(const Array& x, std::string_view op = "sum");
Array exclusive_scan(const Array& x, std::string_view op = "sum");

/// The items whose flag is true, in order.
Array select(const Array& x, const Array& flags);
/// Those and then the others, each in order, and the number of the first as a uint64.
ArrayPair partition(const Array& x, const Array& flags);

// A run is equal neighbours, and each NaN is a run of its own.

/// The first item of each run.
Array unique(const Array& x);
/// Each run's item, and its length as an int64.
ArrayPair run_length_encode(const Array& x);
/// Each run's key, and the combination of its values.
ArrayPair reduce_by_key(const Array& keys, const Array& values, std::string_view op = "sum");
/// Scans that start afresh with each run of keys.
Array inclusive_scan_by_key(const Array& keys, const Array& values, std::string_view op = "sum");
Array exclusive_scan_by_key(const Array& keys, const Array& values, std::string_view op = "sum");

// Segment s is the items from offsets[s] to below offsets[s + 1]. The offsets ascend from 0 to the number of items.

Array segmented_reduce(const Array& x, const Array& offsets, std::string_view op = "sum");
Array segmented_inclusive_scan(const Array& x, const Array& offsets, std::string_view op = "sum");
Array segmented_exclusive_scan(const Array& x, const Array& offsets, std::string_view op = "sum");
Array segmented_sort(const Array& x, const Array& offsets, bool descending = false);

// Orders are stable, and NaN is greatest.

/// The sorted keys, and the values in their order.
ArrayPair sort_pairs(const Array& keys, const Array& values, bool descending = false);
/// Two ascending arrays of one type as one.
Array merge(const Array& first, const Array& second);
/// The `k` largest or smallest items in order, or all if there are fewer, and their indices as int64.
ArrayPair top_k(const Array& x, std::int64_t k, bool largest = true);
/// The same for each line along an axis of an array with any number of them.
ArrayPair top_k_along(const Array& x, std::int64_t k, std::int64_t axis, bool largest = true);

/// How many items equal each integer from 0 to below `bins`, as int64. Other items are left out.
Array histogram(const Array& x, std::int64_t bins);
/// The same for even bins from `low` to `high`, as Bins::even() has them.
Array histogram(const Array& x, std::int64_t bins, Scalar low, Scalar high);

}  // namespace treadle::primitives
