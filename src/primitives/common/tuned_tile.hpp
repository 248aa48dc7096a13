#pragma once

#include "treadle/primitives/tile_shape.hpp"
#include "treadle/primitives/tuning.hpp"

namespace treadle::primitives {

/// Nothing for the built-in default.
inline std::optional<TileShape> tile_of(const Policy& policy) {
  return policy.size() == 2 ? std::optional(TileShape{policy[0], policy[1]}) : std::nullopt;
}

inline std::optional<TileShape> tuned_tile(const Tuner& tuner, const Count& count) {
  return tile_of(tuner.choice(count.capacity()).value_or(Policy()));
}

}  // namespace treadle::primitives
