#include "array/record/operation.hpp"

#include "array/record/store_item.hpp"
#include "base/lists.hpp"
#include "treadle/primitives/directed_scan.hpp"
#include "treadle/primitives/gather.hpp"
#include "treadle/primitives/reduce.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::lazy {
namespace {

void write_distinct(Stream& stream, const StageData& data) {
  transform(stream, data.sources[0],
            [&](const SinkItem& item) { store_item(data.outputs[0], item.result[0], sublist(item.result, 1)); });
}

// Only the owners of positions that are named are ever touched, so the work does not grow with the target.
void write_last(Stream& stream, const StageData& data) {
  const Source& items = data.sources[0];
  const Buffer<std::uint32_t> owners(stream.device(), data.outputs[0].size() / (items.types().size() - 1));
  transform(stream, items, [&](const SinkItem& item) { owners.view().atomic_store(item.result[0], 0); });
  transform(stream, items,
            [&](const SinkItem& item) { owners.view().atomic_max(item.result[0], cast<std::uint32_t>(item.index)); });
  transform(stream, items, [&](const SinkItem& item) {
    if_(owners.view()[item.result[0]] == cast<std::uint32_t>(item.index),
        [&] { store_item(data.outputs[0], item.result[0], sublist(item.result, 1)); });
  });
}

void run_kind(const Reduction& reduction, Stream& stream, const StageData& data) {
  if (reduction.axis.is_one_line()) return reduce(stream, data.sources[0], data.sink.value(), reduction.op);
  reduce_along(stream, data.sources[0], reduction.axis, data.sink.value(), reduction.op);
}

void run_kind(const Scan& scan, Stream& stream, const StageData& data) {
  if (scan.axis.is_one_line()) return inclusive_scan(stream, data.sources[0], data.sink.value(), scan.op);
  inclusive_scan_along(stream, data.sources[0], scan.axis, data.sink.value(), scan.op);
}

void run_kind(const Scatter& kind, Stream& stream, const StageData& data) {
  if (!kind.op) return kind.may_repeat ? write_last(stream, data) : write_distinct(stream, data);
  const Source& items = data.sources[0];
  scatter(stream, items.map([](const Tuple& item) { return item[1]; }),
          items.map([](const Tuple& item) { return item[0]; }), data.outputs[0], *kind.op);
}

void run_kind(const Reinterpretation& /*kind*/, Stream& /*stream*/, const StageData& /*data*/) {}

void run_kind(const Custom& custom, Stream& stream, const StageData& data) { custom.work(stream, data); }

}  // namespace

void Operation::add_to(Digest& key) const {
  key.add(kind.index() << 4 | (access.prefers_outputs ? 8 : 0) | (access.takes_filter ? 4 : 0) |
          (access.writes_to_sink ? 2 : 0) | (access.keeps_count ? 1 : 0));
  key.add(access.overwritten_inputs).add(access.source_copies).add(access.own_bindings).add(outputs.size());
  for (const Stage::Output& output : outputs) key.add(code_of(output.type));
  if (const auto* reduction = as<Reduction>()) {
    for (const std::uint64_t side : reduction->axis.shape) key.add(side);
  }
}

TypedMonoid Operation::typed_monoid() const {
  std::vector<DType> types;
  for (const Stage::Output& output : outputs) types.insert(types.end(), output.type.parts(), output.type.part);
  return std::get<Reduction>(kind).op.typed(name, types);
}

void Operation::run(Stream& stream, const StageData& data) const {
  std::visit([&](const auto& own) { run_kind(own, stream, data); }, kind);
}

OperationCall call_of(Stage stage) {
  const Operation::Access access = {stage.takes_filter,     stage.writes_to_sink, stage.keeps_count,
                                    stage.overwrites_input, stage.source_copies,  stage.own_bindings,
                                    stage.prefers_outputs};
  return {{std::move(stage.name),
           Custom{std::move(stage.work), stage.is_bounded},
           std::move(stage.outputs),
           access,
           {stage.passes, stage.threads}},
          std::move(stage.sources),
          std::move(stage.inputs),
          stage.place,
          stage.may_fail};
}

}  // namespace treadle::lazy
