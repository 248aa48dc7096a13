#include "array/run/run.hpp"

#include <algorithm>

#include "array/run/buffer_assignment.hpp"
#include "array/run/loop_nest.hpp"
#include "array/schedule/horizontal_fusion.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/movement/transform.hpp"
#include "primitives/reduce/folds.hpp"
#include "runtime/plan/capture.hpp"
#include "treadle/primitives/select.hpp"

namespace treadle::lazy {
namespace {

/// Turns a step that has its memory into a primitive's call.
class StepRunner {
 public:
  StepRunner(const Step& step, std::size_t number, const BufferAssignment& memory, Stream& stream)
      : step_(step), number_(number), memory_(memory), slots_(memory.slots()), stream_(stream) {}

  void launch() {
    const auto has_items = [&](Slot result) { return result && slots_[result].extent() != 0; };
    if (std::ranges::none_of(step_.results, has_items)) return;
    if (step_.stage && reduce_as_loop_nest(step_, memory_, stream_)) return;
    if (step_.stage) return run_stage(slots_.operation(step_.stage));
    if (!step_.sources[0].filtered && run_as_loop_nest(step_, memory_, stream_)) return;
    const Source items = source(step_.sources[0]);
    if (items.is_filtered()) return select(stream_, items, sink(items.types()));
    if (step_.overwritten) return primitives::transform_in_place(stream_, items, sink(items.types()));
    transform(stream_, items, sink(items.types()), step_.sources[0].transposed_row);
  }

  FusedReduction as_fused_reduction() {
    const Source items = source(step_.sources[0]);
    return {slots_.operation(step_.stage).as<Reduction>(), items, sink(items.types())};
  }

  void store_count() const {
    if (count_.range().allocation) slots_[step_.count].store(count_);
  }

 private:
  Function function(const FusedProgram& program, const std::vector<DType>& results) const {
    return function_of(program, slots_, memory_.buffers_of(program, number_), results);
  }

  Source source(const FusedProgram& program) const {
    const auto extent = static_cast<std::uint64_t>(program.space.extent);
    const Slot count = program.space.count;
    return {count ? Count(memory_.items_of(slots_[count]), extent) : Count(extent), function(program, {}),
            program.filtered};
  }

  Sink sink(const std::vector<DType>& results) {
    Sink plain(function(step_.sink.value(), results));
    if (!step_.count) return plain;
    count_ = {stream_.device(), DType::U64, 1};
    return plain.counting(count_);
  }

  /// A count that was read since the stage was recorded may have made the array's memory smaller.
  Buffer<> input(std::size_t k) const {
    Node& node = *inputs_of(slots_[step_.stage])[k];
    const auto size = static_cast<std::uint64_t>(slots_[step_.stage].pending().input_sizes[k]) * node.type.parts();
    const Buffer<> items = memory_.items_of(node);
    if (items.size() >= size) return items.slice(0, size);
    const Buffer<> padded(stream_.device(), items.type(), size);
    stream_.copy(padded.slice(0, items.size()), items);
    return padded;
  }

  void run_stage(const Operation& operation) {
    if (operation.as<Reinterpretation>() != nullptr) return;
    StageData data;
    for (const FusedProgram& program : step_.sources) data.sources.push_back(source(program));
    for (std::size_t k = operation.access.overwritten_inputs; k < inputs_of(slots_[step_.stage]).size(); ++k)
      data.inputs.push_back(input(k));
    if (step_.sink) {
      std::vector<DType> results;
      for (const Stage::Output& output : operation.outputs)
        results.insert(results.end(), output.type.parts(), output.type.part);
      data.sink = sink(results);
    } else {
      data.outputs = memory_.outputs_of(number_);
    }
    operation.run(stream_, data);
  }

  const Step& step_;
  std::size_t number_;
  const BufferAssignment& memory_;
  const Slots& slots_;
  Stream& stream_;
  Buffer<> count_;
};

/// The CPU gains more by a loop nest for each such reduction than by one pass for all.
bool has_short_rows(const Step& step, const Slots& slots, const Stream& stream) {
  const Axis& axis = slots.operation(step.stage).as<Reduction>()->axis;
  return primitives::is_sequential(stream.device()) && axis.shape[0] >= primitives::most_lines_across &&
         axis.shape[2] == 1 && axis.shape[1] < least_folded_row;
}

void run_reductions(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  BufferAssignment memory(steps, slots, stream);
  std::vector<FusedReduction> reductions;
  for (const Step& step : steps) {
    memory.assign_next();
    reductions.push_back(StepRunner(step, reductions.size(), memory, stream).as_fused_reduction());
  }
  reduce_together(stream, reductions);
  memory.commit();
}

}  // namespace

std::size_t run_pass(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  if (const std::size_t group = steps[0].row_steps; group != 0 && run_rows(steps.first(group), slots, stream))
    return group;
  steps = {steps.begin(), std::ranges::find(steps.subspan(1), false, &Step::joins_previous)};
  if (steps.size() > 1 && steps[0].stage && has_short_rows(steps[0], slots, stream)) steps = steps.first(1);
  if (steps.size() > 1 && steps[0].stage) return run_reductions(steps, slots, stream), steps.size();
  if (const std::size_t batched = steps.size() > 1 ? run_batch(steps, slots, stream) : 0; batched != 0) return batched;
  BufferAssignment memory(steps, slots, stream);
  memory.assign_next();
  StepRunner runner(steps[0], 0, memory, stream);
  try {
    runner.launch();
  } catch (const std::exception& error) {
    memory.poison_overwritten(error);
    throw;
  }
  memory.commit();
  runner.store_count();
  return 1;
}

Buffer<> items_on(const Device& device, Node& node) {
  if (node.kind == Kind::View) {
    const Buffer<> all = items_on(device, *node.operands[0]);
    const std::uint64_t first = std::min<std::uint64_t>(node.layout().offset * node.type.parts(), all.size());
    return all.slice(first, std::min<std::uint64_t>(node.size * node.type.parts(), all.size() - first));
  }
  StoredItems& stored = node.stored();
  Buffer<>& replica = stored.residence.replica;
  const auto is_there = [&](const Buffer<>& items) {
    return items.range().allocation && items.range().allocation->device == device.state();
  };
  if (is_there(stored.buffer)) {
    stored.residence.on_host = stored.residence.on_device = nullptr;
    return stored.buffer;
  }
  if (is_there(replica)) return replica;
  const Buffer<> copy(device, stored.buffer.type(), stored.buffer.size());
  if (node.shared) Capture::abandon("it reads another library's memory on another device");
  stream_of(device).copy(copy, stored.buffer);
  if (!node.shared) replica = copy;
  return copy;
}

}  // namespace treadle::lazy
