#include "array/record/writes.hpp"
#include "array/run/run.hpp"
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

Place stage_place(const Stage& stage) {
  std::vector<Array> all = stage.inputs;
  for (const std::vector<Array>& source : stage.sources) all = joined(std::move(all), source);
  const Place place = common_place(stage.name, all);
  return place.device() ? place : stage.place;
}

}  // namespace

NodePtr lazy::stage_node(Stage stage) {
  auto node = std::make_shared<Node>(Kind::Stage, bool_, Shape(), stage_place(stage));
  node->pending = std::make_unique<lazy::PendingStage>();
  lazy::PendingStage& pending = *node->pending;
  for (const std::vector<Array>& source : stage.sources) {
    const std::vector<NodePtr> nodes = source_nodes(stage.name, source, stage.takes_filter && pending.sources.empty());
    pending.sources.push_back({nodes.size(), Array(nodes[0]).is_counted()});
    node->operands = joined(std::move(node->operands), nodes);
  }
  for (const Array& input : stage.inputs) {
    node->operands.push_back(lazy::packed(input.node()));
    pending.input_sizes.push_back(lazy::capacity_of(input));
  }
  node->may_fail = stage.may_fail;
  stage.sources.clear();
  stage.inputs.clear();
  pending.stage = std::move(stage);
  return node;
}

bool lazy::record_outputs(const NodePtr& node, std::vector<Array>& outputs) {
  const Stage& stage = node->pending->stage;
  const bool urgent = lazy::admit(node);
  const Node* counted = stage.keeps_count && !node->pending->sources.empty() && node->operands[0]->count
                            ? node->operands[0].get()
                            : nullptr;
  for (const Stage::Output& declared : stage.outputs) {
    auto output = std::make_shared<Node>(Kind::Output, declared.type, declared.shape, node->place);
    output->output = outputs.size();
    output->operands = {node};
    if (counted != nullptr) output->count = counted->count;
    lazy::admit(output);
    node->pending->outputs.push_back(output);
    outputs.emplace_back(std::move(output));
  }
  return urgent;
}

std::vector<Array> run_stage(Stage stage) {
  if (stage.outputs.empty() || !stage.work)
    throw ArgumentError(concat(stage.name, ": a stage needs work and an output"));
  const NodePtr node = lazy::stage_node(std::move(stage));
  const auto lock = lazy::lock_graph();
  std::vector<Array> outputs;
  if (lazy::record_outputs(node, outputs)) lazy::evaluate({outputs[0].node()}, lazy::Form::Any);
  return outputs;
}

std::vector<Array> run_kernel(const Kernel& kernel, const Count& count, std::vector<Stage::Output> outputs,
                              std::vector<Array> inputs, std::vector<Scalar> numbers) {
  // A kernel knows its buffers' sizes, and no count.
  for (Array& input : inputs) input = Array(lazy::resolved(input));
  decltype(Stage::work) work = [kernel, count, numbers = std::move(numbers)](Stream& stream, const StageData& data) {
    std::vector<Stream::Argument> arguments(data.outputs.begin(), data.outputs.end());
    arguments.insert(arguments.end(), data.inputs.begin(), data.inputs.end());
    arguments.insert(arguments.end(), numbers.begin(), numbers.end());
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
