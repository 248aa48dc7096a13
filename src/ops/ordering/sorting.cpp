#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/reducing/reduction.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/primitives/order_statistics.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/sorted.hpp"

namespace treadle {
namespace ops {
namespace {

/// `x` along its last axis in the order of `indices`, which are in range.
Array reordered(const Array& x, const Array& indices) {
  return x.ndim() == 1 ? at_positions(x, indices) : take_along_axis(x, indices, -1);
}

/// Real keys in its place, the least significant first. NumPy puts numbers with a NaN part after all others.
std::vector<Array> real_keys(const Array& key) {
  if (!key.dtype().is_complex) return {key};
  return {imag(key), real(key), astype(isnan(real(key)), uint8) * 2 + astype(isnan(imag(key)), uint8)};
}

/// Applies work on the last axis to any axis.
Array along(std::string_view caller, const Array& x, OptionalAxis axis,
            const std::function<Array(const Array&)>& work) {
  if (!axis) return work(ravel(x));
  if (resolve_axis(caller, *axis, x.ndim()) + 1 == x.ndim()) return work(x);
  return swapaxes(work(swapaxes(x, *axis, -1)), *axis, -1);
}

/// A search for a number, as one for a number of the sorted array's own type.
struct Search {
  Array sought;
  bool goes_before_equals;
};

/// No item lies between a number and its rounding, so the direction of that rounding only chooses the side. This is
/// exact for any two types, and converts no item.
Search search_for_number(Scalar number, ItemType type, bool goes_before_equals) {
  const bool is_nan = std::isnan(number.as_double());
  Scalar rounded = ir::convert(number, type.part);
  if (!is_float(type.part)) {
    if (std::is_lt(compare_exactly(number, Scalar::lowest(type.part)))) rounded = Scalar::lowest(type.part);
    if (is_nan || std::is_gt(compare_exactly(number, Scalar::highest(type.part)))) rounded = Scalar::highest(type.part);
  }
  const std::partial_ordering order = compare_exactly(rounded, number);
  const bool is_exact = std::is_eq(order) || (is_nan && is_float(type.part));
  return {number_as(rounded, type), is_exact ? goes_before_equals : std::is_gt(order)};
}

/// Each rank adds two counters to the scan that moves the items, so more than these are no faster than a sort.
constexpr std::size_t most_partition_ranks = 3;

/// The distinct `kth` in ascending order, or none if the lines are to be sorted instead.
std::vector<std::uint64_t> partition_ranks(std::string_view caller, const Array& x, const Shape& kth,
                                           std::int64_t axis) {
  const std::int64_t side = x.shape()[resolve_axis(caller, axis, x.ndim())];
  if (x.size() == 0) return {};
  std::vector<std::uint64_t> ranks;
  for (const std::int64_t k : kth) {
    if (k < -side || k >= side)
      throw ArgumentError(concat(caller, ": kth ", k, " is out of bounds for ", side, " items"));
    if (ranks.size() <= most_partition_ranks) find_or_append(ranks, static_cast<std::uint64_t>(k < 0 ? k + side : k));
  }
  std::ranges::sort(ranks);
  return ranks.size() > most_partition_ranks || x.dtype().is_complex ? std::vector<std::uint64_t>() : ranks;
}

/// The last of the arrays, in the order that partitions the first along an axis.
Array partitioned(const std::vector<Array>& arrays, const std::vector<std::uint64_t>& ranks, std::size_t axis) {
  const Shape& shape = arrays[0].shape();
  const auto work = [ranks, lines = Axis{{shape.begin(), shape.end()}, axis}](Stream& stream, const StageData& data) {
    const Buffer<>& result = data.outputs[0];
    const std::vector<DType> types = data.sources[0].types();
    const Function store_last = primitives::FunctionKey("partitioned")
                                    .with(result, types.size(), types[0])
                                    .trace(joined({DType::UIndex}, types), [&](const Tuple& item) {
                                      result.view().unchecked().store(item[0], item.back());
                                    });
    partition_along(stream, data.sources[0], lines, ranks, Sink(store_last));
  };
  return run_stage({.name = "partition",
                    .sources = {arrays},
                    .outputs = {{shape, arrays.back().dtype()}},
                    .work = work,
                    .source_copies = 64,
                    .own_bindings = 5,
                    .passes = 5,
                    .is_bounded = true})[0];
}

}  // namespace

std::vector<Array> sorted_together(std::vector<Array> arrays, bool descending) {
  const Shape shape = arrays[0].capacity();
  const auto length = static_cast<std::uint64_t>(shape.back());
  const auto work = [=](Stream& stream, const StageData& data) {
    const Source& items = data.sources[0];
    const std::uint64_t lines = items.count().capacity() / length;
    if (lines == 1) return sort(stream, items, Sink::zip(data.outputs), {.descending = descending});
    const auto start = [&](const Value<>& line) { return cast<std::uint64_t>(line) * param(length); };
    segmented_sort(stream, items, Source::generate(lines + 1, start), Sink::zip(data.outputs),
                   {.descending = descending});
  };
  const auto columns = static_cast<unsigned>(arrays.size());
  return run_stage(
      {.name = "sort",
       .sources = {arrays},
       .outputs = map_list(arrays, [&](const Array& array) { return Stage::Output{shape, array.dtype()}; }),
       .work = work,
       .keeps_count = true,
       .source_copies = 128,
       .own_bindings = (arrays[0].dtype().bytes() == 8 ? 5 : 4) + columns,
       .passes = 2.0 * arrays[0].dtype().bytes() + 1,
       .is_bounded = true});
}

Array order_by(const std::vector<Array>& keys, bool descending) {
  Array order = indices_along(keys[0], keys[0].ndim() - 1);
  bool is_first = true;
  for (const Array& key : keys) {
    for (const Array& part : real_keys(key)) {
      order = sorted_together({std::exchange(is_first, false) ? part : reordered(part, order), order}, descending)[1];
    }
  }
  return order;
}

}  // namespace ops

Array sort(const Array& x, OptionalAxis axis, bool descending) {
  return ops::along("sort", x, axis, [&](const Array& lines) {
    if (lines.dtype().is_complex) return ops::reordered(lines, ops::order_by({lines}, descending));
    return ops::sorted_together({lines}, descending)[0];
  });
}

Array argsort(const Array& x, OptionalAxis axis, bool descending) {
  return ops::along("argsort", x.ndim() == 0 ? ravel(x) : x, axis,
                    [&](const Array& lines) { return astype(ops::order_by({lines}, descending), int64); });
}

Array lexsort(const std::vector<Array>& keys, std::int64_t axis) {
  if (keys.empty()) throw TypeError("lexsort: needs at least one key");
  resolve_axis("lexsort", axis, keys[0].ndim());
  const auto lines = map_list(keys, [&](const Array& key) {
    if (key.shape() != keys[0].shape()) {
      throw ArgumentError(
          concat("lexsort: keys of the shapes ", shape_text(keys[0].shape()), " and ", shape_text(key.shape())));
    }
    return swapaxes(key, axis, -1);
  });
  return swapaxes(astype(ops::order_by(lines), int64), axis, -1);
}

Array partition(const Array& x, const Shape& kth, OptionalAxis axis) {
  if (!axis) return partition(ravel(x), kth, 0);
  const std::vector<std::uint64_t> ranks = ops::partition_ranks("partition", x, kth, *axis);
  return ranks.empty() ? sort(x, axis) : ops::partitioned({x}, ranks, resolve_axis("partition", *axis, x.ndim()));
}

Array argpartition(const Array& x, const Shape& kth, OptionalAxis axis) {
  if (!axis) return argpartition(ravel(x), kth, 0);
  const std::vector<std::uint64_t> ranks = ops::partition_ranks("argpartition", x, kth, *axis);
  if (ranks.empty()) return argsort(x, axis);
  const std::size_t along = resolve_axis("argpartition", *axis, x.ndim());
  return astype(ops::partitioned({x, ops::indices_along(x, along)}, ranks, along), int64);
}

Array searchsorted(const Array& sorted, const Array& values, std::string_view side,
                   const std::optional<Array>& sorter) {
  if (side != "left" && side != "right")
    throw ArgumentError(concat("searchsorted: side is 'left' or 'right', not '", side, "'"));
  if (sorted.ndim() != 1)
    throw ArgumentError(concat("searchsorted: the sorted array has ", sorted.ndim(), " axes, not 1"));
  if (sorter && sorter->shape() != sorted.shape())
    throw ArgumentError("searchsorted: sorter has another shape than the array");
  const bool is_real_number = values.is_weak() && !values.dtype().is_complex && !sorted.dtype().is_complex;
  const ops::Search search = is_real_number
                                 ? ops::search_for_number(values.known_number()->real, sorted.dtype(), side == "left")
                                 : ops::Search{ops::as_strong(values, sorted.place()), side == "left"};
  const ItemType type = result_type(sorted, search.sought);
  const auto keys = [&](const Array& x) {
    std::vector<Array> parts = ops::real_keys(astype(x, type));
    return std::vector(parts.rbegin(), parts.rend());
  };
  const auto work = [bound = search.goes_before_equals ? lower_bound : upper_bound](Stream& stream,
                                                                                    const StageData& data) {
    bound(stream, data.sources[1], data.sources[0], data.sink.value());
  };
  return astype(run_stage({.name = "searchsorted",
                           .sources = {keys(search.sought), keys(sorter ? take(sorted, *sorter) : sorted)},
                           .outputs = {{values.capacity(), uint64}},
                           .work = work,
                           .writes_to_sink = true,
                           .keeps_count = true,
                           .source_copies = 256,
                           .own_bindings = 4,
                           .passes = 8,
                           .is_bounded = true})[0],
                int64);
}

}  // namespace treadle
