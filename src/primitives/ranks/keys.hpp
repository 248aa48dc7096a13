// Unsigned integers that stand for numbers of any type in comparisons.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::primitives {

/// It has the item's width. -0 is below 0, and every NaN has the highest key.
Value<> key_of_item(const Value<>& item);
/// The way back, from a key of that width or more.
Value<> item_of_key(const Value<>& key, DType type);

/// Batcher's odd-even merge sort, in registers. The comparisons that no used result depends on are optimised away.
void sort_by_network(Tuple& keys);

}  // namespace treadle::primitives
