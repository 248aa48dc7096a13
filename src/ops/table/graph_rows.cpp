#include "ops/table/row.hpp"
#include "treadle/ops/graph.hpp"

namespace treadle::table {
namespace {

template <Array (*search)(const graph::Graph&, const Array&)>
Array graph_search(const Array& indptr, const Array& indices, const Array& sources) {
  return search({indptr, indices}, sources);
}

Array graph_distances(const Array& indptr, const Array& indices, const Array& weights, const Array& sources) {
  return graph::shortest_paths({indptr, indices}, weights, sources);
}

Array graph_tree(const Array& indptr, const Array& indices, const Array& weights, const Array& sources,
                 const Array& distances) {
  return graph::weighted_predecessors({indptr, indices}, weights, sources, distances);
}

std::vector<Array> graph_components(const Array& indptr, const Array& indices) {
  const graph::Components made = graph::connected_components({indptr, indices});
  return {made.count, made.labels};
}

const Rows graph_rows = {
    {"graph.breadth_first_search", graph_search<graph::breadth_first_search>, "indptr, indices, sources"},
    {"graph.predecessors", graph_search<graph::predecessors>, "indptr, indices, sources"},
    {"graph.reachable", graph_search<graph::reachable>, "indptr, indices, sources"},
    {"graph.shortest_paths", graph_distances, "indptr, indices, weights, sources"},
    {"graph.weighted_predecessors", graph_tree, "indptr, indices, weights, sources, distances"},
    {"graph.connected_components", graph_components, "indptr, indices -> count, labels"},
};

}  // namespace
}  // namespace treadle::table
