// Reductions and scans: of a whole array, by key and by segment.
#include "base/text.hpp"
#include "ops/primitives/operands.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/directed_scan.hpp"
#include "treadle/primitives/segmented.hpp"

namespace treadle::primitives {
namespace {

Array keyed_scan(std::string name, decltype(&treadle::inclusive_scan_by_key) scan, const Array& keys,
                 const Array& values, std::string_view op) {
  Stage stage = stage_over(std::move(name), {{keys, values}});
  stage.work = [scan, monoid = monoid_named(stage.name, op, values)](Stream& stream, const StageData& data) {
    scan(stream, column_of(data.sources[0], 0), column_of(data.sources[0], 1), *data.sink, monoid, {}, {});
  };
  return run_item_for_item(std::move(stage), values.dtype());
}

Stage segments_stage(std::string name, const Array& x, const Array& offsets) {
  Stage stage = stage_over(std::move(name), {{x}, {offsets}});
  if (!is_integer(offsets.dtype().part)) {
    throw TypeError(concat(stage.name, ": offsets are integers, not ", offsets.dtype().name()));
  }
  if (offsets.size() == 0)
    throw ArgumentError(concat(stage.name, ": there is one offset more than segments, not none"));
  stage.own_bindings = 4;
  return stage;
}

Stage combining_segments(std::string name, decltype(&treadle::segmented_reduce) combine, const Array& x,
                         const Array& offsets, std::string_view op) {
  Stage stage = segments_stage(std::move(name), x, offsets);
  stage.work = [combine, monoid = monoid_named(stage.name, op, x)](Stream& stream, const StageData& data) {
    combine(stream, data.sources[0], data.sources[1], data.sink ? *data.sink : Sink(data.outputs[0]), monoid, {});
  };
  return stage;
}

}  // namespace

Array reduce(const Array& x, std::string_view op) {
  const std::string name = stage_over("reduce", {{x}}).name;
  return reduce_over(name, {x}, {0}, monoid_named(name, op, x))[0];
}

Array inclusive_scan(const Array& x, std::string_view op) {
  const std::string name = stage_over("inclusive_scan", {{x}}).name;
  return scan_over(name, {x}, 0, monoid_named(name, op, x))[0];
}

Array exclusive_scan(const Array& x, std::string_view op) {
  Stage stage = stage_over("exclusive_scan", {{x}});
  stage.work = [monoid = monoid_named(stage.name, op, x)](Stream& stream, const StageData& data) {
    treadle::exclusive_scan(stream, data.sources[0], *data.sink, monoid);
  };
  return run_item_for_item(std::move(stage), x.dtype());
}

Array inclusive_scan_by_key(const Array& keys, const Array& values, std::string_view op) {
  return keyed_scan("inclusive_scan_by_key", treadle::inclusive_scan_by_key, keys, values, op);
}

Array exclusive_scan_by_key(const Array& keys, const Array& values, std::string_view op) {
  return keyed_scan("exclusive_scan_by_key", treadle::exclusive_scan_by_key, keys, values, op);
}

Array segmented_reduce(const Array& x, const Array& offsets, std::string_view op) {
  Stage stage = combining_segments("segmented_reduce", treadle::segmented_reduce, x, offsets, op);
  stage.outputs = {{{offsets.size() - 1}, x.dtype()}};
  return run_stage(std::move(stage))[0];
}

Array segmented_inclusive_scan(const Array& x, const Array& offsets, std::string_view op) {
  return run_item_for_item(
      combining_segments("segmented_inclusive_scan", treadle::segmented_inclusive_scan, x, offsets, op), x.dtype());
}

Array segmented_exclusive_scan(const Array& x, const Array& offsets, std::string_view op) {
  return run_item_for_item(
      combining_segments("segmented_exclusive_scan", treadle::segmented_exclusive_scan, x, offsets, op), x.dtype());
}

Array segmented_sort(const Array& x, const Array& offsets, bool descending) {
  Stage stage = segments_stage("segmented_sort", x, offsets);
  stage.outputs = {{{room_of(stage)}, x.dtype()}};
  stage.keeps_count = true;
  stage.passes = 2.0 * x.dtype().bytes();
  stage.work = [descending](Stream& stream, const StageData& data) {
    treadle::segmented_sort(stream, data.sources[0], data.sources[1], data.outputs[0], {.descending = descending});
  };
  return run_stage(std::move(stage))[0];
}

}  // namespace treadle::primitives
