// Primitives that keep some items, or one for each run.
#include "base/text.hpp"
#include "ops/primitives/operands.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/partition.hpp"
#include "treadle/primitives/select.hpp"

namespace treadle::primitives {
namespace {

Stage flagged_stage(std::string name, const Array& x, const Array& flags) {
  if (flags.dtype() != bool_) throw TypeError(concat(name, ": flags are bools, not ", flags.dtype().name()));
  return stage_over(std::move(name), {{x, flags}});
}

}  // namespace

Array select(const Array& x, const Array& flags) {
  flagged_stage("select", x, flags);
  return where_true(x, flags);
}

ArrayPair partition(const Array& x, const Array& flags) {
  Stage stage = flagged_stage("partition", x, flags);
  stage.outputs = {{{room_of(stage)}, x.dtype()}, {{}, uint64}};
  stage.work = [](Stream& stream, const StageData& data) {
    const Source flagged = data.sources[0].filter([](const Tuple& item) { return item[1]; });
    treadle::partition(stream, column_of(flagged, 0), counting_sink(data));
  };
  const std::vector<Array> outputs = run_stage(std::move(stage));
  return {x.is_counted() ? first_items(outputs[0], item_count(x)) : outputs[0], outputs[1]};
}

Array unique(const Array& x) {
  Stage stage = stage_over("unique", {{x}});
  stage.work = [](Stream& stream, const StageData& data) {
    treadle::unique(stream, data.sources[0], counting_sink(data));
  };
  return run_counted(std::move(stage), x.capacity()[0], {x.dtype()})[0];
}

ArrayPair run_length_encode(const Array& x) {
  Stage stage = stage_over("run_length_encode", {{x}});
  stage.work = [](Stream& stream, const StageData& data) {
    treadle::run_length_encode(stream, data.sources[0], counting_sink(data), DType::I64);
  };
  const std::vector<Array> runs = run_counted(std::move(stage), x.capacity()[0], {x.dtype(), int64});
  return {runs[0], runs[1]};
}

ArrayPair reduce_by_key(const Array& keys, const Array& values, std::string_view op) {
  Stage stage = stage_over("reduce_by_key", {{keys, values}});
  stage.work = [monoid = monoid_named(stage.name, op, values)](Stream& stream, const StageData& data) {
    const Source& both = data.sources[0];
    treadle::reduce_by_key(stream, column_of(both, 0), column_of(both, 1), counting_sink(data), monoid);
  };
  const std::vector<Array> runs = run_counted(std::move(stage), keys.capacity()[0], {keys.dtype(), values.dtype()});
  return {runs[0], runs[1]};
}

}  // namespace treadle::primitives
