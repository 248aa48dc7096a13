// Each lane of a loop over interleaved items, or one that transposes, accesses a few neighbouring items:
//
//     for i in range(n):
//       x, y, z = points[3 * i], points[3 * i + 1], points[3 * i + 2]
//
// One access would take a load and a shuffle for each lane. Together they take one load of up to 16 bytes for each
// lane, and then a few shuffles that turn the lanes' pieces into a vector for each access. Stores go the other way.
#pragma once

#include <vector>

#include "passes/cpu/lane_shapes.hpp"

namespace treadle::passes {

/// Loads, or stores, of consecutive items in that order. All run where the first load or the last store was. They
/// fill 16 bytes, or else are two or three words that reach to the next lane's.
using AccessGroup = std::vector<ir::Id>;

/// Among the accesses of `item_bytes` that are directly in the loop's body.
std::vector<AccessGroup> group_accesses(const ir::Function& function, const LaneShapes& shapes, unsigned item_bytes);

}  // namespace treadle::passes
