// A schedule names nodes by number, so that it can serve every graph of the same structure.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// A node's number in a schedule, or none.
struct Slot {
  std::uint32_t number = UINT32_MAX;

  explicit operator bool() const { return number != UINT32_MAX; }
  bool operator==(const Slot&) const = default;
};

/// The nodes of one graph, by slot. The caller holds the graph's lock.
class Slots {
 public:
  Slots();

  /// Numbers the node if it is new. Only the newest Slots may do that, since the number is kept in the node.
  Slot of(Node& node) {
    std::uint32_t& successor = node.slot.in(walk_);
    if (successor == 0) {
      entries_.push_back({&node, nullptr});
      successor = size();
    }
    return {successor - 1};
  }
  Slot of(const NodePtr& node) { return node ? of(*node) : Slot(); }

  Node& operator[](Slot slot) const { return *entries_[slot.number].node; }
  const Operation& operation(Slot slot) const { return (*this)[slot].operation(); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }

  // A slot does not own its node, because buffer assignment counts a node's owners. These make the exceptions.

  void hold(Slot slot);
  void release(Slot slot);

 private:
  struct Entry {
    Node* node;
    NodePtr held;
  };

  std::uint64_t walk_ = Mark::new_walk();
  std::vector<Entry> entries_;
};

}  // namespace treadle::lazy
