#include "treadle/ops/graph.hpp"

#include "base/text.hpp"
#include "treadle/algorithms/graph/traversal.hpp"
#include "treadle/array/formula.hpp"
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

/// The first output has an item of `type` for each vertex. `others` follow the graph among the inputs.
std::vector<Array> run_on_graph(std::string name, const Graph& graph, std::vector<Array> others,
                                std::vector<Stage::Output> outputs, const GraphWork& work, ItemType type = int32) {
  others.insert(others.begin(), {integers(name, "indptr", graph.indptr), integers(name, "indices", graph.indices)});
  const std::int64_t entries = graph.indptr.size();
  if (entries == 0) throw ArgumentError(concat(name, ": indptr has one more entry than there are vertices, not 0"));
  outputs.insert(outputs.begin(), {{entries - 1}, type});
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

Array edge_weights(const Graph& graph, const Array& weights, ItemType type) {
  if (weights.dtype().is_complex) throw TypeError("shortest_paths: weights are real numbers");
  if (weights.ndim() == 1 && weights.size() == graph.indices.size()) return astype(weights, type);
  throw ArgumentError(concat("shortest_paths: takes a weight for each of the ", graph.indices.size(),
                             " edges, not the shape ", shape_text(weights.shape())));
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

Array shortest_paths(const Graph& graph, const Array& weights, const Array& sources) {
  const Place place = common_place("shortest_paths", std::array{graph.indptr, graph.indices, weights, sources});
  const ItemType type = weights.dtype() == float32 ? float32 : place.default_float();
  const auto work = [count = sources.size()](Stream& stream, const Csr& csr, const StageData& given) {
    shortest_paths(stream, csr, given.inputs[3].slice(0, csr.targets().size()), given.inputs[2].slice(0, count),
                   given.outputs[0]);
  };
  return run_on_graph("shortest_paths", graph,
                      {integers("shortest_paths", "sources", sources), edge_weights(graph, weights, type)}, {}, work,
                      type)[0];
}

Array weighted_predecessors(const Graph& graph, const Array& weights, const Array& sources, const Array& distances) {
  const auto work = [count = sources.size(), size = distances.size()](Stream& stream, const Csr& csr,
                                                                      const StageData& given) {
    predecessors(stream, csr, given.inputs[3].slice(0, csr.targets().size()), given.inputs[2].slice(0, count),
                 given.inputs[4].slice(0, size), Buffer<std::int32_t>(given.outputs[0]));
  };
  return run_on_graph(
      "shortest_paths", graph,
      {integers("shortest_paths", "sources", sources), edge_weights(graph, weights, distances.dtype()), distances}, {},
      work)[0];
}

Components connected_components(const Graph& graph) {
  const auto work = [](Stream& stream, const Csr& csr, const StageData& given) {
    connected_components(stream, csr, Buffer<std::int32_t>(given.outputs[0]), Buffer<std::int32_t>(given.outputs[1]));
  };
  const std::vector<Array> made = run_on_graph("connected_components", graph, {}, {{{}, int32}}, work);
  return {made[1], made[0]};
}

}  // namespace treadle::graph
