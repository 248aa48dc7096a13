#pragma once

#include "treadle/ops/sorting.hpp"
#include "treadle/primitives/axis.hpp"
#include "treadle/primitives/source.hpp"

namespace treadle::ops {

/// Sorts along the last axis by the first array, and gives all of them in that order. A count stays on the device.
std::vector<Array> sorted_together(std::vector<Array> arrays, bool descending = false);

/// The last axis in the order of lexsort(), as the indices of a counting_type().
Array order_by(const std::vector<Array>& keys, bool descending = false);

/// For each needle, the position of the first of the items that equals it, or -1, as an int64. Both have one type.
Array first_matches(const Array& items, const Array& needles);

/// The axis of a stage's source. The capacity of a counted array shrinks to its count if that is read before the stage
/// runs, so the length of a single line is taken from the source.
inline Axis with_length_of(const Source& source, Axis axis) {
  if (axis.is_one_line()) axis.shape[axis.number] = source.count().capacity();
  return axis;
}

}  // namespace treadle::ops
