// Which work is eager, and direct access to the memory of its arrays. The caller holds the graph's lock.
#pragma once

#include "array/compile/call_trace.hpp"
#include "array/record/node.hpp"

namespace treadle::lazy::eager {

extern std::atomic<std::int64_t> limit;

/// Whether work on so many items is small. It needs no lock.
inline bool is_small(std::int64_t items) {
  return items <= limit.load(std::memory_order_relaxed) && items != 0 && !CallTrace::is_any_running();
}

/// Whether that is "auto" or the CPU that "auto" uses, on a machine with a compiler. It needs no lock.
bool is_host(const Place& place);
/// Whether the host may do the arithmetic of numbers that are placed there.
bool may_fold(const Place& place);

/// Whether a stored node is in the CPU's memory, and no other library's.
bool is_in_host_memory(const Node& stored);

/// The items of a node, once no queued work uses them. It is evaluated first if that is small work. Null if it is not
/// then in the host's memory, or may be poisoned.
std::byte* host_memory_of(Node& node);

/// A Stored node whose items are yet to be written.
NodePtr new_host_array(ItemType type, SharedShape shape, const Place& place);

}  // namespace treadle::lazy::eager
