// What the graph algorithms share.
#pragma once

#include "treadle/algorithms/graph/traversal.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::graph {

using Vertex = Value<std::uint32_t>;

/// Throws ArgumentError unless there are under 2^31 of `what`.
void require_countable(std::string_view what, std::uint64_t count);
/// Throws ArgumentError, starting with `caller`, unless the buffer has `wanted` items.
void require_size(std::string_view caller, const Buffer<>& results, std::uint64_t wanted);

/// A u32 or u64 whose every bit depends on all of x's. No two numbers give the same.
Value<> scrambled(const Value<>& x);

/// How one workgroup takes the narrow levels of a search, many in a launch.
struct NarrowWalk {
  std::uint32_t threads;
  std::uint32_t most_vertices;  ///< Of a level.
  std::uint32_t level_turns;    ///< The most vertices and edges that a thread takes in a level.
  std::uint32_t launch_turns;
};

NarrowWalk narrow_walk(const DeviceProperties& device);

/// In a kernel with a thread for each source: visits it if it is a vertex, and otherwise fails the launch.
void with_source(const Buffer<>& sources, const Value<UIndex>& vertices,
                 const std::function<void(const Vertex&)>& visit);

/// Items in rows, of which each thread takes an equal run, however long the rows are.
class RowRuns {
 public:
  /// Row r has the items from offsets[r] to below offsets[r + 1].
  RowRuns(const Device& device, Buffer<std::uint32_t> offsets);

  /// The threads for so many items.
  std::uint64_t threads(std::uint64_t items) const;
  void add_to(KernelCall& call) const { call.with(offsets_, run_); }
  /// In a kernel: calls `visit` with the row and the number of each of this thread's items.
  void for_each(const std::function<void(const Vertex& row, const Vertex& item)>& visit) const;

 private:
  Buffer<std::uint32_t> offsets_;
  std::uint32_t run_;
};

}  // namespace treadle::graph
