#include "treadle/ops/graph.hpp"

#include "base/text.hpp"
#include "treadle/algorithms/graph/traversal.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::graph {
namespace {

Array integers(std::string_view caller, std::string_view what, const Array& array) {
  if (array.ndim() > 1) {
    throw ArgumentError(concat(caller, ": ", what, " must have one axis, not the shape ", shape_text(array.shape())));
  }
  // An empty list has no type of its own.
  if (array.size() == 0) return astype(array, int32);
  if (is_float(array.dtype().part) || array.dtype() == bool_) {
    throw TypeError(concat(caller, ": ", what, " must be integers, not ", array.dtype().name()));
  }
  return array;
}

using GraphWork = std::function<void(Stream&, const Csr&, const StageData&)>;

/// The first output is an int32 for each vertex. `others` follow the graph among the inputs.
std::vector<Array> run_on_graph(std::string name, const Graph& graph, std::vector<Array> others,
                                std::vector<Stage::Output> outputs, const GraphWork& work) {
  others.insert(others.begin(), {integers(name, "indptr", graph.indptr), integers(name, "indices", graph.indices)});
  const std::int64_t entries = graph.indptr.size();
  if (entries == 0) throw ArgumentError(concat(name, ": indptr has one more entry than there are vertices, not 0"));
  outputs.insert(outputs.begin(), {{entries - 1}, int32});
  const auto on_csr = [=, edges = graph.indices.size()](Stream& stream, const StageData& given) {
    work(stream, Csr(stream, given.inputs[0].slice(0, entries), given.inputs[1].slice(0, edges)), given);
  };
  return run_stage({.name = std::move(name),
                    .inputs = std::move(others),
                    .outputs = std::move(outputs),
                    .work = on_csr,
                    .passes = 16});
}

Array search_from(const std::string& name, const Graph& graph, const Array& sources, bool gives_predecessors) {
  const auto work = [=, count = sources.size()](Stream& stream, const Csr& csr, const StageData& given) {
    const Buffer<std::int32_t> result(given.outputs[0]);
    const auto distances = gives_predecessors ? Buffer<std::int32_t>(stream.device(), result.size()) : result;
    breadth_first_search(stream, csr, given.inputs[2].slice(0, count), distances);
    if (gives_predecessors) predecessors(stream, csr, distances, result);
  };
  return run_on_graph(name, graph, {integers(name, "sources", sources)}, {}, work)[0];
}

}  // namespace

Array breadth_first_search(const Graph& graph, const Array& sources) {
  return search_from("breadth_first_search", graph, sources, false);
}

Array predecessors(const Graph& graph, const Array& sources) {
  return search_from("predecessors", graph, sources, true);
}

Array reachable(const Graph& graph, const Array& sources) {
  return search_from("reachable", graph, sources, false) >= 0;
}

Components connected_components(const Graph& graph) {
  const auto work = [](Stream& stream, const Csr& csr, const StageData& given) {
    connected_components(stream, csr, Buffer<std::int32_t>(given.outputs[0]), Buffer<std::int32_t>(given.outputs[1]));
  };
  const std::vector<Array> made = run_on_graph("connected_components", graph, {}, {{{}, int32}}, work);
  return {made[1], made[0]};
}

}  // namespace treadle::graph
