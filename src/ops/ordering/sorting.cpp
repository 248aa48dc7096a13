#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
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

void check_kth(std::string_view caller, const Array& x, const Shape& kth, OptionalAxis axis) {
  const std::int64_t side = axis ? x.shape()[resolve_axis(caller, *axis, x.ndim())] : x.size();
  for (const std::int64_t k : kth) {
    if (x.size() != 0 && (k < -side || k >= side))
      throw ArgumentError(concat(caller, ": kth ", k, " is out of bounds for ", side, " items"));
  }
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
       .own_bindings = 4 + columns,
       .passes = 2.0 * arrays[0].dtype().bytes() + 1});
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

// A radix sort is a few passes whatever k is, and a sorted array is partitioned at every k.
Array partition(const Array& x, const Shape& kth, OptionalAxis axis) {
  ops::check_kth("partition", x, kth, axis);
  return sort(x, axis);
}

Array argpartition(const Array& x, const Shape& kth, OptionalAxis axis) {
  ops::check_kth("argpartition", x, kth, axis);
  return argsort(x, axis);
}

Array searchsorted(const Array& sorted, const Array& values, std::string_view side,
                   const std::optional<Array>& sorter) {
  if (side != "left" && side != "right")
    throw ArgumentError(concat("searchsorted: side is 'left' or 'right', not '", side, "'"));
  if (sorted.ndim() != 1)
    throw ArgumentError(concat("searchsorted: the sorted array has ", sorted.ndim(), " axes, not 1"));
  if (sorter && sorter->shape() != sorted.shape())
    throw ArgumentError("searchsorted: sorter has another shape than the array");
  ItemType type = result_type(sorted, values);
  if (ops::overflows(values, type)) type = promote_types(type, values.dtype());
  const auto keys = [&](const Array& x) {
    std::vector<Array> parts = ops::real_keys(astype(x, type));
    return std::vector(parts.rbegin(), parts.rend());
  };
  const auto work = [search = side == "left" ? lower_bound : upper_bound](Stream& stream, const StageData& data) {
    search(stream, data.sources[1], data.sources[0], data.sink.value());
  };
  return astype(run_stage({.name = "searchsorted",
                           .sources = {keys(values), keys(sorter ? take(sorted, *sorter) : sorted)},
                           .outputs = {{values.capacity(), uint64}},
                           .work = work,
                           .writes_to_sink = true,
                           .keeps_count = true,
                           .source_copies = 256,
                           .passes = 8})[0],
                int64);
}

}  // namespace treadle
