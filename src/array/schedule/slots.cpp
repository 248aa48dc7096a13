#include "array/schedule/slots.hpp"

namespace treadle::lazy {

Slots::Slots() {
  static std::uint64_t stamps = 0;
  stamp_ = ++stamps;
  entries_.reserve(16);
}

Slot Slots::of(Node& node) {
  if (node.slot_stamp != stamp_) {
    node.slot_stamp = stamp_;
    node.slot = size();
    entries_.push_back({&node, nullptr});
  }
  return {node.slot};
}

void Slots::hold(Slot slot) {
  if (slot) entries_[slot.number].held = entries_[slot.number].node->shared_from_this();
}

void Slots::release(Slot slot) {
  if (slot) entries_[slot.number].held = nullptr;
}

}  // namespace treadle::lazy
