#pragma once

#include "treadle/ops/sorting.hpp"

namespace treadle::ops {

/// Sorts along the last axis by the first array, and gives all of them in that order. A count stays on the device.
std::vector<Array> sorted_together(std::vector<Array> arrays, bool descending = false);

/// The last axis in the order of lexsort(), as the indices of a counting_type().
Array order_by(const std::vector<Array>& keys, bool descending = false);

}  // namespace treadle::ops
