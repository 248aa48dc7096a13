#include "array/schedule/slots.hpp"

namespace treadle::lazy {

Slots::Slots() { entries_.reserve(16); }

void Slots::hold(Slot slot) {
  if (slot) entries_[slot.number].held = entries_[slot.number].node->shared_from_this();
}

void Slots::release(Slot slot) {
  if (slot) entries_[slot.number].held = nullptr;
}

}  // namespace treadle::lazy
