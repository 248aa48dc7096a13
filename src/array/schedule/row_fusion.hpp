// Finds reductions along an axis whose results are broadcast back over that axis, as in a softmax or a layer norm.
//
// Such steps depend on each other only within a row, which is the items along that axis. So one kernel can take each
// row through all of them while it holds the row on chip. In `e = exp(x - x.max(1)); e / e.sum(1)`, with the axis
// kept, the steps are a maximum, a sum that reads it, and a division that reads both. The kernel reads x once.
//
// A group holds reductions along one axis, elementwise steps with an item for each row, and elementwise steps over all
// items. Within it, only the results with an item for each row may be read, each for its own row.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Sets Step::row_steps and Step::is_internal. It may move an independent step ahead of a group.
void fuse_rows(Schedule& steps, const Slots& slots, std::span<const NodePtr> targets);

}  // namespace treadle::lazy
