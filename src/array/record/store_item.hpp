// Stores at computed positions, for the work of stages.
#pragma once

#include "treadle/array/stage.hpp"

namespace treadle {

/// Stores an item's parts at a position of a buffer that holds such items.
inline void store_item(const Buffer<>& target, const Value<>& position, const Tuple& parts) {
  for (unsigned k = 0; k < parts.size(); ++k) target.view().store(position * parts.size() + k, parts[k]);
}

}  // namespace treadle
