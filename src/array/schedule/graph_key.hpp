// The key under which a schedule is cached: a hash of all that the scheduler looks at. That is the graph's structure,
// types, sizes and layouts, and which nodes are still wanted. It leaves out buffers, constants and the closures of
// stages, which a schedule reaches through its slots each time that it runs.
#pragma once

#include "array/schedule/slots.hpp"

namespace treadle::lazy {

struct GraphKey {
  std::optional<Digest> digest;  ///< Nothing if the graph is too large to be worth keeping a schedule for.
  /// Nodes that the targets do not own, such as pending readers of an array that is to be overwritten. Another thread
  /// could drop them at any time.
  std::vector<NodePtr> outsiders;
};

/// Numbers the graph's nodes in `slots`, which is empty, in an order that depends only on what the key covers.
GraphKey key_of_graph(std::span<const NodePtr> targets, Slots& slots);

}  // namespace treadle::lazy
