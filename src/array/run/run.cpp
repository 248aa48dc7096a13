#include "array/run/run.hpp"

#include <algorithm>
#include <unordered_map>

#include "array/schedule/horizontal_fusion.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

/// Below this, looking for memory to reuse costs more than the pool does.
constexpr std::uint64_t least_reused_bytes = 1 << 16;

/// The nodes that nothing will hold once the step's results have let go of their operands.
std::vector<const Node*> freed_by(const Step& step) {
  std::unordered_map<const Node*, long> released;
  std::vector<const Node*> freed;
  std::vector<const Node*> open;
  for (const NodePtr& result : step.results) {
    if (result) open.push_back(result.get());
  }
  while (!open.empty()) {
    const Node* node = open.back();
    open.pop_back();
    for (const NodePtr& operand : node->operands) {
      if (++released[operand.get()] != operand.use_count()) continue;
      open.push_back(operand.get());
      if (operand->kind == Kind::Stored) freed.push_back(operand.get());
    }
  }
  return freed;
}

class StepRunner {
 public:
  StepRunner(Step& step, Stream& stream) : step_(step), stream_(stream), device_(stream.device()) {}

  void run() {
    allocate_outputs();
    try {
      if (std::ranges::any_of(step_.results, [](const NodePtr& result) { return result && result->extent() != 0; }))
        launch();
    } catch (const std::exception& error) {
      poison_overwritten(error);
      throw;
    }
    finish();
  }

  FusedReduction as_fused_reduction() {
    allocate_outputs();
    const Source items = source(step_.sources[0]);
    return {&stage()->reduction.value(), items, sink(items.types())};
  }

  void finish() {
    for (const FusedProgram& program : step_.sources) {
      for (Node* node : program.computed) node->was_computed = true;
    }
    // The first result to be stored may free the others' operands, but not the others.
    for (std::size_t k = 0; k < step_.results.size(); ++k) {
      if (step_.results[k]) step_.results[k]->store(outputs_[k]);
    }
    if (count_.range().allocation) step_.count->store(count_);
  }

 private:
  const Stage* stage() const { return step_.stage == nullptr ? nullptr : &step_.stage->pending->stage; }
  std::span<const NodePtr> inputs() const {
    return std::span(step_.stage->operands).last(step_.stage->pending->input_sizes.size());
  }

  Buffer<> allocate(ItemType type, std::int64_t items) const {
    return {device_, buffer_type(type), static_cast<std::uint64_t>(items) * type.parts()};
  }

  std::size_t loads_of(const Node& node) const {
    std::size_t loads = 0;
    for (const FusedProgram& program : step_.sources) {
      loads += std::ranges::count_if(program.instructions,
                                     [&](const Instruction& i) { return i.op == Op::Load && i.node == &node; });
    }
    return loads;
  }

  /// Whether the step may write over the node's memory.
  bool is_donatable(const Node& node) {
    if (node.shared || native::device_of(node.buffer) != device_ || node.buffer.range().allocation.use_count() != 1)
      return false;
    if (!freed_) freed_ = freed_by(step_);
    return std::ranges::count(*freed_, &node) != 0;
  }

  Buffer<> donated(const Buffer<>& memory) {
    donated_.emplace_back(memory.range().allocation, memory.range().allocation->writes);
    return memory;
  }

  /// The operands of a step that has thrown live on, and must not pass for whole if it had begun to write over them.
  void poison_overwritten(const std::exception& error) const {
    for (const auto& [allocation, writes] : donated_) {
      if (allocation->writes == writes) continue;
      stream_.state().poison({allocation, DType::U8, 0, allocation->block.bytes},
                             concat("an array was being overwritten when this stopped the work: ", error.what()));
    }
  }

  /// An operand's memory, if it is spent and is read only where the result is written.
  std::optional<Buffer<>> reusable_for(const Node& result) {
    if (step_.stage != nullptr || step_.sources[0].filtered || result.bytes() < least_reused_bytes ||
        result.type == complex128) {
      return std::nullopt;
    }
    for (const Instruction& load : step_.sources[0].instructions) {
      if (load.op != Op::Load || load.inputs[0] != 0 || load.offset != 0 || load.type != result.type) continue;
      if (load.node->buffer.bytes() == result.bytes() && is_donatable(*load.node) && loads_of(*load.node) == 1)
        return donated(load.node->buffer);
    }
    return std::nullopt;
  }

  Buffer<> overwritten() {
    Node& input = *inputs()[0];
    Node& holder = holder_of(input);
    const auto reads_it = [&](const NodePtr& other) { return &holder_of(*other) == &holder; };
    if (2 * input.size >= holder.size && loads_of(holder) == 0 && std::ranges::count_if(inputs(), reads_it) == 1 &&
        is_donatable(holder)) {
      return donated(items_on(device_, input));
    }
    const Buffer<> copy = allocate(input.type, input.extent());
    stream_.copy(copy, items_on(device_, input));
    return copy;
  }

  void allocate_outputs() {
    outputs_.reserve(step_.results.size());
    for (const NodePtr& result : step_.results) {
      if (step_.sink) {
        const std::optional<Buffer<>> spent = reusable_for(*result);
        outputs_.push_back(spent ? *spent : allocate(result->type, result->extent()));
      } else if (outputs_.empty() && stage()->overwrites_input) {
        outputs_.push_back(overwritten());
      } else {
        const Stage::Output& output = stage()->outputs[outputs_.size()];
        std::int64_t items = 1;
        for (const std::int64_t side : output.shape) items *= side;
        outputs_.push_back(allocate(output.type, items));
      }
    }
  }

  Function function(const FusedProgram& program, const std::vector<DType>& results) const {
    std::vector<Buffer<>> buffers;
    buffers.reserve(program.buffers);
    for (const Instruction& access : program.instructions) {
      if (access.op == Op::Store) buffers.push_back(outputs_[access.offset]);
      if (access.op != Op::Load) continue;
      const Buffer<> all = items_on(device_, *access.node);
      const std::uint64_t first = std::min<std::uint64_t>(access.offset * access.type.parts(), all.size());
      const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(access.items, 0)) * access.type.parts();
      buffers.push_back(all.slice(first, std::min(size, all.size() - first)));
    }
    return function_of(program, buffers, results);
  }

  Source source(const FusedProgram& program) const {
    const auto extent = static_cast<std::uint64_t>(program.space.extent);
    const Count count =
        program.space.count != nullptr ? Count(items_on(device_, *program.space.count), extent) : Count(extent);
    return {count, function(program, {}), program.filtered};
  }

  Sink sink(const std::vector<DType>& results) {
    Sink plain(function(step_.sink.value(), results));
    if (!step_.count) return plain;
    count_ = allocate(uint64, 1);
    return plain.counting(count_);
  }

  /// A count that was read since the stage was recorded may have made the array's memory smaller.
  Buffer<> input(std::size_t k) const {
    Node& node = *inputs()[k];
    const auto size = static_cast<std::uint64_t>(step_.stage->pending->input_sizes[k]) * node.type.parts();
    const Buffer<> items = items_on(device_, node);
    if (items.size() >= size) return items.slice(0, size);
    const Buffer<> padded(device_, items.type(), size);
    stream_.copy(padded.slice(0, items.size()), items);
    return padded;
  }

  void launch() {
    if (step_.stage == nullptr) {
      const Source items = source(step_.sources[0]);
      if (items.is_filtered()) return select(stream_, items, sink(items.types()));
      return transform(stream_, items, sink(items.types()), step_.sources[0].transposed_row);
    }
    StageData data;
    for (const FusedProgram& program : step_.sources) data.sources.push_back(source(program));
    for (std::size_t k = stage()->overwrites_input ? 1 : 0; k < inputs().size(); ++k) data.inputs.push_back(input(k));
    if (step_.sink) {
      std::vector<DType> results;
      for (const Stage::Output& output : stage()->outputs)
        results.insert(results.end(), output.type.parts(), output.type.part);
      data.sink = sink(results);
    } else {
      data.outputs = outputs_;
    }
    stage()->work(stream_, data);
  }

  Step& step_;
  Stream& stream_;
  const Device& device_;
  std::vector<Buffer<>> outputs_;
  Buffer<> count_;
  /// Operands' memory that holds outputs, and its writes before the step.
  std::vector<std::pair<std::shared_ptr<Allocation>, std::uint64_t>> donated_;
  std::optional<std::vector<const Node*>> freed_;
};

}  // namespace

void run_pass(std::span<Step> steps, Stream& stream) {
  if (steps.size() == 1) return StepRunner(steps[0], stream).run();
  std::vector<StepRunner> runners;
  std::vector<FusedReduction> reductions;
  for (Step& step : steps) reductions.push_back(runners.emplace_back(step, stream).as_fused_reduction());
  reduce_together(stream, reductions);
  for (StepRunner& runner : runners) runner.finish();
}

Buffer<> items_on(const Device& device, Node& node) {
  if (node.kind == Kind::View) {
    const Buffer<> all = items_on(device, *node.operands[0]);
    const std::uint64_t first = std::min<std::uint64_t>(node.layout.offset * node.type.parts(), all.size());
    return all.slice(first, std::min<std::uint64_t>(node.size * node.type.parts(), all.size() - first));
  }
  if (native::device_of(node.buffer) == device) return node.buffer;
  if (node.replica.range().allocation && native::device_of(node.replica) == device) return node.replica;
  const Buffer<> copy(device, node.buffer.type(), node.buffer.size());
  stream_of(device).copy(copy, node.buffer);
  const auto is_host = [](const Device& own) { return own.properties().target.dialect <= Dialect::C; };
  // Two copies in the host's memory would only waste it.
  const bool moves = !node.place.device() && is_host(device) && is_host(native::device_of(node.buffer));
  if (!node.shared) (moves ? node.buffer : node.replica) = copy;
  return copy;
}

}  // namespace treadle::lazy
