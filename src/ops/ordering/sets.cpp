#include "treadle/ops/sets.hpp"

#include <algorithm>
#include <bit>

#include "base/lists.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/algorithms/graph/first_match.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/primitives/gather.hpp"

namespace treadle {
namespace {

Array position_before(const Array& position) {
  static const Formula before("previous", [](const Value<>& own) { return maximum(own, 1) - 1; });
  return before(position);
}

Array is_position_zero(const Array& position) {
  static const Formula is_zero("first", [](const Value<>& own) { return own == 0; });
  return is_zero(position);
}

Array differ(const Array& a, const Array& b, bool equal_nan) {
  return equal_nan && ops::is_inexact(a.dtype()) ? (a != b) & !(isnan(a) & isnan(b)) : a != b;
}

/// Whether each of the sorted items starts a run.
Array starts_run(const Array& sorted, bool equal_nan) {
  const Array position = positions_like(sorted);
  return is_position_zero(position) | differ(sorted, at_positions(sorted, position_before(position)), equal_nan);
}

/// The array whose items at `order` are `values`.
Array unsorted(const Array& values, const Array& order) {
  const auto work = [](Stream& stream, const StageData& data) {
    scatter(stream, data.sources[0], data.sources[1], data.outputs[0]);
  };
  return run_stage({.name = "scatter",
                    .sources = {{values}, {order}},
                    .outputs = {{values.capacity(), values.dtype()}},
                    .work = work,
                    .keeps_count = true,
                    .source_copies = 8,
                    .passes = 4,
                    .is_bounded = true})[0];
}

/// The position of each run's first item, and the run's length.
std::pair<Array, Array> extents_of_runs(const Array& starts) {
  static const Formula after("next", [](const Value<>& own) { return own + 1; });
  static const Formula length("run_length", [](const Value<>& next_run, const Value<>& runs, const Value<>& first,
                                               const Value<>& next_first, const Value<>& items) {
    const Value<bool> is_last = cast<std::uint64_t>(next_run) >= runs;
    return cast<std::int64_t>(select(is_last, items, cast<std::uint64_t>(next_first))) - cast<std::int64_t>(first);
  });
  const Array heads = where_true(ops::indices_along(starts, 0), starts);
  const Array next = after(positions_like(heads));
  return {heads, length(next, item_count(heads), heads, at_positions(heads, next), item_count(starts))};
}

/// All but the values, from the order that sorts the items and where their runs start.
Unique runs_of(const Array& order, const Array& starts) {
  return {.values = {},
          .indices = astype(where_true(order, starts), int64),
          .inverse = unsorted(cumsum(starts) - 1, order),
          .counts = extents_of_runs(starts).second};
}

Unique unique_slices(const Array& x, std::int64_t axis, bool equal_nan) {
  const Array slices = moveaxis(x, axis, 0);
  const std::int64_t count = slices.shape()[0];
  const Array rows = reshape(slices, {count, count == 0 ? 0 : slices.size() / count});
  std::vector<Array> keys = unstack(flip(rows, 1), 1);
  if (keys.empty()) keys.push_back(zeros({count}, bool_, x.place()));
  const Array order = ops::order_by(keys);
  const Array position = positions_like(order);
  const Array earlier = take(rows, at_positions(order, position_before(position)), 0);
  Unique result = runs_of(order, is_position_zero(position) | any(differ(take(rows, order, 0), earlier, equal_nan), 1));
  result.values = take(x, result.indices, axis);
  return result;
}

std::pair<Array, Array> sorted_with_order(const Array& items) {
  if (items.dtype().is_complex) {
    const Array order = ops::order_by({items});
    return {at_positions(items, order), order};
  }
  const std::vector<Array> both = ops::sorted_together({items, ops::indices_along(items, 0)});
  return {both[0], both[1]};
}

/// As in NumPy, a bare number is not weak here.
ItemType common_type(const Array& a, const Array& b) {
  return result_type(ops::as_strong(a, b.place()), ops::as_strong(b, a.place()));
}

/// Whether comparing each item with all the candidates costs less than looking it up in a hash table.
bool are_few(const Array& candidates, const Array& items) {
  constexpr std::int64_t most_candidates = 16;
  constexpr std::int64_t least_items = 1 << 14;
  return !candidates.is_counted() && !items.is_counted() && candidates.size() != 0 &&
         candidates.size() <= most_candidates && items.size() >= least_items;
}

// The last candidate is repeated up to a power of two, so that few kernels serve.
Array equals_any(const Array& items, const Array& candidates) {
  const auto equals = [&](std::int64_t k) {
    return items == strided_view(candidates, {}, {}, std::min(k, candidates.size() - 1));
  };
  Array found = equals(0);
  for (std::int64_t k = 1; std::cmp_less(k, std::bit_ceil<std::uint64_t>(candidates.size())); ++k)
    found = found | equals(k);
  return found;
}

}  // namespace

Array ops::first_matches(const Array& items, const Array& needles) {
  const auto work = [](Stream& stream, const StageData& data) {
    graph::first_match(stream, data.sources[1], data.sources[0], data.sink.value());
  };
  return run_stage({.name = "first_match",
                    .sources = {{needles}, {items}},
                    .outputs = {{needles.capacity(), int64}},
                    .work = work,
                    .writes_to_sink = true,
                    .keeps_count = true,
                    .source_copies = 256,  // Each probe reads an item again, so only the cheapest work should fuse.
                    .passes = 4,
                    .is_bounded = true})[0];
}

Unique unique_all(const Array& x, OptionalAxis axis, bool equal_nan) {
  if (axis) resolve_axis("unique", *axis, x.ndim());
  if (axis && x.ndim() > 1) return unique_slices(x, *axis, equal_nan);
  const Array items = ravel(x);
  const auto [sorted, order] = sorted_with_order(items);
  const Array starts = starts_run(sorted, equal_nan);
  Unique result = runs_of(order, starts);
  result.values = where_true(sorted, starts);
  if (x.ndim() != 1) result.inverse = reshape(result.inverse, x.shape());
  return result;
}

std::pair<Array, Array> unique_counts(const Array& x, bool equal_nan) {
  const Array sorted = sort(x, std::nullopt);
  const auto [first, lengths] = extents_of_runs(starts_run(sorted, equal_nan));
  return {at_positions(sorted, first), lengths};
}

Array unique_values(const Array& x, bool equal_nan) {
  const Array sorted = sort(x, std::nullopt);
  return where_true(sorted, starts_run(sorted, equal_nan));
}

Array isin(const Array& x, const Array& candidates, bool invert) {
  const Array items = ops::as_strong(x, candidates.place());
  const Array among = ops::as_strong(candidates, x.place());
  // Integers of both signs have no common type that holds them, so they are sought as the candidates' own.
  const bool integers = is_integer(items.dtype().part) && is_integer(among.dtype().part);
  const ItemType type = integers ? among.dtype() : result_type(items, among);
  const Array sought = astype(items, type);
  const Array typed = astype(among, type);
  Array found = are_few(typed, sought) ? equals_any(sought, typed) : ops::first_matches(typed, sought) >= 0;
  if (integers && items.dtype() != type) found = found & (sought == items);
  return invert ? !found : found;
}

Array union1d(const Array& a, const Array& b) { return unique(concatenate({a, b}, std::nullopt)); }

Array intersect1d(const Array& a, const Array& b) {
  const Array values = unique(astype(a, common_type(a, b)));
  return where_true(values, isin(values, b));
}

Array setdiff1d(const Array& a, const Array& b) {
  const Array values = unique(a);
  return where_true(values, isin(values, b, true));
}

Array setxor1d(const Array& a, const Array& b) {
  // Items that differ may be equal in the result's type.
  const Array first = astype(a, common_type(a, b));
  const Array second = astype(b, first.dtype());
  return sort(concatenate({setdiff1d(first, second), setdiff1d(second, first)}));
}

}  // namespace treadle
