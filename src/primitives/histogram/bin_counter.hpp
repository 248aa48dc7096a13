#pragma once

#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::primitives {

/// Adds each kept item's amount to its bin of `totals`, which are integers of 32 or 64 bits. The source is filtered,
/// and gives a u32 bin that is in range and a u32 or u64 amount. A tile sums its amounts in their own type.
void add_to_bins(Stream& stream, const Source& binned, const Buffer<>& totals);

/// The same with an operation for which combines_atomically() holds. The amounts have the totals' type.
void combine_in_bins(Stream& stream, const Source& binned, const Buffer<>& totals, const TypedMonoid& op);

/// The same for a sum of floats, which for f64 needs 64-bit atomics. A running sum in f32 stops growing at 2^24 times
/// its items, so narrower floats are summed in about twice that precision, in 8 bytes of scratch memory for each bin.
void sum_floats_in_bins(Stream& stream, const Source& binned, const Buffer<>& totals);

}  // namespace treadle::primitives
