#include "array/record/loops.hpp"
#include "array/record/writes.hpp"
#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using lazy::Kind;
using lazy::Node;
using lazy::NodePtr;

/// The arrays of one source with one count, or with none.
std::vector<NodePtr> source_nodes(const std::string& name, const std::vector<Array>& arrays, bool may_filter) {
  if (arrays.empty()) throw ArgumentError(concat(name, ": a source has no arrays"));
  const NodePtr& count = arrays[0].node()->count;
  bool keeps = count && (may_filter || arrays[0].is_counted());
  for (const Array& array : arrays) keeps = keeps && array.node()->count == count;
  return map_list(arrays, [&](const Array& array) {
    if (keeps) return array.node();
    if (array.size() != arrays[0].size()) {
      throw ArgumentError(
          concat(name, ": arrays of the shapes ", shape_text(arrays[0].shape()), " and ", shape_text(array.shape())));
    }
    return lazy::resolved(array);
  });
}

Place place_of(const lazy::OperationCall& call) {
  std::vector<Array> all = call.inputs;
  for (const std::vector<Array>& source : call.sources) all = joined(std::move(all), source);
  const Place place = common_place(call.operation.name, all);
  return place.device() ? place : call.place;
}

}  // namespace

NodePtr lazy::stage_node(OperationCall call) {
  const Place place = place_of(call);
  NodePtr node = make_node(Kind::Stage, bool_, {}, place, std::make_unique<PendingStage>(std::move(call.operation)));
  PendingStage& pending = node->pending();
  for (const std::vector<Array>& source : call.sources) {
    const bool may_filter = pending.operation.access.takes_filter && pending.sources.empty();
    const std::vector<NodePtr> nodes = source_nodes(pending.operation.name, source, may_filter);
    pending.sources.push_back({nodes.size(), Array(nodes[0]).is_counted()});
    node->operands.append(nodes);
  }
  for (const Array& input : call.inputs) {
    node->operands.push_back(packed(input.node()));
    pending.input_sizes.push_back(capacity_of(input));
  }
  node->may_fail = call.may_fail;
  call.sources.clear();
  call.inputs.clear();
  return node;
}

bool lazy::record_outputs(const NodePtr& node, std::vector<Array>& outputs) {
  const Operation& operation = node->operation();
  const bool urgent = admit(node);
  const Node* counted = operation.access.keeps_count && !node->pending().sources.empty() && node->operands[0]->count
                            ? node->operands[0].get()
                            : nullptr;
  for (const Stage::Output& declared : operation.outputs) {
    NodePtr output = make_node(Kind::Output, declared.type, declared.shape, node->place, outputs.size());
    output->operands = {node};
    if (counted != nullptr) output->count = counted->count;
    admit(output);
    node->pending().outputs.push_back(output);
    outputs.emplace_back(std::move(output));
  }
  return urgent;
}

std::vector<Array> lazy::record_call(OperationCall call) {
  const NodePtr node = stage_node(std::move(call));
  const auto lock = lock_graph();
  std::vector<Array> outputs;
  if (record_outputs(node, outputs)) evaluate({outputs[0].node()}, Form::Any);
  follow_loop(node, outputs);
  return outputs;
}

std::vector<Array> run_stage(Stage stage) {
  if (stage.outputs.empty() || !stage.work)
    throw ArgumentError(concat(stage.name, ": a stage needs work and an output"));
  return lazy::record_call(lazy::call_of(std::move(stage)));
}

std::vector<Array> run_kernel(const Kernel& kernel, const Count& count, std::vector<Stage::Output> outputs,
                              std::vector<Array> inputs, std::vector<Scalar> numbers) {
  // A kernel knows its buffers' sizes, and no count.
  for (Array& input : inputs) input = Array(lazy::resolved(input));
  decltype(Stage::work) work = [kernel, count, numbers = std::move(numbers)](Stream& stream, const StageData& data) {
    std::vector<Stream::Argument> arguments(data.outputs.begin(), data.outputs.end());
    arguments.insert(arguments.end(), data.inputs.begin(), data.inputs.end());
    arguments.insert(arguments.end(), numbers.begin(), numbers.end());
    lazy::note_unknown_work(stream.device());
    stream.launch_with(kernel, count, arguments);
  };
  return run_stage({.name = kernel.code().name,
                    .inputs = std::move(inputs),
                    .outputs = std::move(outputs),
                    .work = std::move(work),
                    .may_fail = !kernel.code().messages.empty(),
                    .passes = 4});
}

}  // namespace treadle
