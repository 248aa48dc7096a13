// Primitives that put items in order.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/primitives/operands.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/views.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/sorted.hpp"
#include "treadle/primitives/top_k.hpp"

namespace treadle::primitives {
namespace {

/// The outputs fill their room unless an operand is counted, and only then is their own count kept.
std::vector<Array> run_maybe_counted(Stage stage, std::int64_t room, const std::vector<ItemType>& types) {
  for (const std::vector<Array>& source : stage.sources) {
    if (source[0].is_counted()) return run_counted(std::move(stage), room, types);
  }
  for (const ItemType type : types) stage.outputs.push_back({{room}, type});
  stage.outputs.push_back({{}, uint64});
  return run_stage(std::move(stage));
}

}  // namespace

ArrayPair sort_pairs(const Array& keys, const Array& values, bool descending) {
  Stage stage = stage_over("sort_pairs", {{keys, values}});
  stage.outputs = {{{room_of(stage)}, keys.dtype()}, {{room_of(stage)}, values.dtype()}};
  stage.keeps_count = true;
  stage.own_bindings = keys.dtype().bytes() == 8 ? 6 : 5;
  stage.passes = 4.0 * keys.dtype().bytes();
  stage.work = [descending](Stream& stream, const StageData& data) {
    treadle::sort(stream, data.sources[0], Sink::zip(data.outputs), {.descending = descending});
  };
  const std::vector<Array> sorted = run_stage(std::move(stage));
  return {sorted[0], sorted[1]};
}

Array merge(const Array& first, const Array& second) {
  Stage stage = stage_over("merge", {{first}, {second}});
  if (first.dtype() != second.dtype()) {
    throw TypeError(concat("merge: the types ", first.dtype().name(), " and ", second.dtype().name(), " differ"));
  }
  stage.work = [](Stream& stream, const StageData& data) {
    treadle::merge(stream, data.sources[0], data.sources[1], counting_sink(data));
  };
  return run_maybe_counted(std::move(stage), first.capacity()[0] + second.capacity()[0], {first.dtype()})[0];
}

ArrayPair top_k(const Array& x, std::int64_t k, bool largest) {
  Stage stage = stage_over("top_k", {{x}});
  if (k < 0) throw ArgumentError(concat("top_k: k is ", k, ", which is negative"));
  const std::int64_t room = std::min(k, room_of(stage));
  stage.own_bindings = 5;
  stage.passes = 4;
  stage.work = [room, largest](Stream& stream, const StageData& data) {
    treadle::top_k(stream, data.sources[0].with_index(DType::I64), room, counting_sink(data),
                   largest ? Order::Descending : Order::Ascending);
  };
  const std::vector<Array> top = run_maybe_counted(std::move(stage), room, {x.dtype(), int64});
  return {top[0], top[1]};
}

ArrayPair top_k_along(const Array& x, std::int64_t k, std::int64_t axis, bool largest) {
  const std::size_t along = resolve_axis("top_k", axis, x.ndim());
  if (x.ndim() == 1) return top_k(x, k, largest);
  if (x.dtype().is_complex) throw TypeError(concat("top_k: takes real items, not ", x.dtype().name()));
  if (k < 0) throw ArgumentError(concat("top_k: k is ", k, ", which is negative"));
  const Shape shape =
      joined(joined(sublist(x.shape(), 0, along), sublist(x.shape(), along + 1)), {std::min(k, x.shape()[along])});
  const Axis lines = {{x.shape().begin(), x.shape().end()}, along};
  const auto work = [lines, largest, taken = shape.back()](Stream& stream, const StageData& data) {
    treadle::top_k_along(stream, data.sources[0], lines, taken, Sink::zip(data.outputs),
                         largest ? Order::Descending : Order::Ascending);
  };
  const Array indices = ops::indices_along(x, along);
  const std::vector<Array> top = run_stage({.name = "top_k",
                                            .sources = {{x, indices}},
                                            .outputs = {{shape, x.dtype()}, {shape, indices.dtype()}},
                                            .work = work,
                                            .source_copies = 64,
                                            .own_bindings = 5,
                                            .passes = 4});
  return {moveaxis(top[0], -1, axis), moveaxis(astype(top[1], int64), -1, axis)};
}

}  // namespace treadle::primitives
