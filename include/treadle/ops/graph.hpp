// Algorithms on graphs in compressed sparse rows. docs/reference/graphs.md is their manual.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::graph {

/// Integers of one axis, as in SciPy: vertex v has edges to indices[indptr[v]] and on to below indices[indptr[v + 1]].
struct Graph {
  Array indptr;
  Array indices;
};

/// For each vertex, the fewest edges that lead to it from any of `sources`, or -1, as int32.
Array breadth_first_search(const Graph& graph, const Array& sources);
/// For each vertex, its least predecessor on such a path, or -1, as int32.
Array predecessors(const Graph& graph, const Array& sources);
/// Whether a path leads to each vertex from any of `sources`.
Array reachable(const Graph& graph, const Array& sources);

/// For each vertex, the least sum of weights on a path to it from any of `sources`, or infinity. `weights` has one for
/// each edge, and none is negative. The result is float32 if they are, and otherwise the default float.
Array shortest_paths(const Graph& graph, const Array& weights, const Array& sources);

/// From those distances: each vertex's least predecessor on such a path of the fewest edges, or -1, as int32.
Array weighted_predecessors(const Graph& graph, const Array& weights, const Array& sources, const Array& distances);

/// Both are int32.
struct Components {
  Array count;
  Array labels;  ///< Numbered from 0 in the order of their least vertices.
};

/// Ignores the edges' directions.
Components connected_components(const Graph& graph);

}  // namespace treadle::graph
