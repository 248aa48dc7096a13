#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle::graph {

/// A directed graph in compressed sparse rows: vertex v has edges to targets[offsets[v]] and on to below
/// targets[offsets[v + 1]]. It has under 2^31 vertices and edges, and may have loops and repeated edges.
class Csr {
 public:
  /// Copies integers of any type. Unless the offsets ascend from 0 to the number of targets, and those are vertices,
  /// the stream's next read or wait throws ExecutionError.
  Csr(Stream& stream, const Buffer<>& offsets, const Buffer<>& targets);

  /// Its own copies.
  const Buffer<std::uint32_t>& offsets() const { return offsets_; }
  const Buffer<std::uint32_t>& targets() const { return targets_; }
  std::uint64_t vertices() const { return offsets_.size() - 1; }

 private:
  Buffer<std::uint32_t> offsets_;
  Buffer<std::uint32_t> targets_;
};

/// For each vertex, the fewest edges that lead to it from any of `sources`, or -1. It waits for the search.
void breadth_first_search(Stream& stream, const Csr& graph, const Buffer<>& sources,
                          const Buffer<std::int32_t>& distances);

/// From those distances: each vertex's least predecessor on a shortest path, or -1 if it has none.
void predecessors(Stream& stream, const Csr& graph, const Buffer<std::int32_t>& distances,
                  const Buffer<std::int32_t>& before);

/// For each vertex, the least sum of weights on a path to it from any of `sources`, or infinity. Weights and distances
/// are both f32, or both f64 on a device with 64-bit atomics. It waits, and throws ExecutionError if a weight is
/// negative or NaN.
void shortest_paths(Stream& stream, const Csr& graph, const Buffer<>& weights, const Buffer<>& sources,
                    const Buffer<>& distances);

/// From those distances: each vertex's least predecessor on a shortest path of the fewest edges, or -1 if it has none.
void predecessors(Stream& stream, const Csr& graph, const Buffer<>& weights, const Buffer<>& sources,
                  const Buffer<>& distances, const Buffer<std::int32_t>& before);

/// Ignores the edges' directions. Components are numbered from 0 in the order of their least vertices.
void connected_components(Stream& stream, const Csr& graph, const Buffer<std::int32_t>& labels,
                          const Buffer<std::int32_t>& count);

}  // namespace treadle::graph
