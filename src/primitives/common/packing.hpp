// Moving the items that pass a test to the front of a thread's Local array, in order. A CPU does it in vectors, and
// with no branch, which it could not predict.
#pragma once

#include "treadle/lang/memory.hpp"

namespace treadle::primitives {

/// An array that pack() can fill with up to `room` items. Vectors write a little past the last.
InOut<> packed_array(DType type, std::uint64_t room);

struct FlaggedValue {
  Value<> value;  ///< Vectors need one of 32 or 64 bits.
  Tuple flags;    ///< For each array, whether it goes there.
};

/// Gives how many of `count` values went to each array, as u32. The items of an array past those are then unspecified.
/// Value k may be read from item k of one of the arrays.
Tuple pack(const Value<UIndex>& count, const std::vector<InOut<>>& arrays,
           const std::function<FlaggedValue(const Value<UIndex>& k)>& value_at);

}  // namespace treadle::primitives
