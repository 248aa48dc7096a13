// A loop that is marked as packing has, for each array that it fills, these three statements:
//
//     n = count                      no lane needs `n`, or the sum below
//     array[n] = value               becomes one store of the kept lanes, side by side
//     count = n + (keeps ? 1 : 0)    adds their number
#pragma once

#include <map>

#include "passes/cpu/lane_shapes.hpp"

namespace treadle::passes {

struct Packing {
  std::map<ir::Id, ir::Id> conditions;  ///< For each Store, and each Write of a count: `keeps`.
  std::set<ir::Id> counts;              ///< The Reads of the counts, and their sums.
};

/// Nothing unless the loop has just that form, with values of `lane_bytes`. It then stays scalar, and has no branch.
std::optional<Packing> find_packing(const ir::Function& function, const LaneShapes& shapes, unsigned lane_bytes);

}  // namespace treadle::passes
