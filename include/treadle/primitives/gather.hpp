// Reading and writing at indices, which are integers of any type. For one that is negative or out of range, the
// stream's next read or wait throws ExecutionError.
#pragma once

#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// The item at each index, as a source for any primitive. It has the indices' count and filter; `items` is unfiltered.
/// An index out of range gives zeros.
Source gathered(const Source& items, const Source& indices);

/// Gives the sink the item at each of the unfiltered indices.
void gather(Stream& stream, const Source& items, const Source& indices, const Sink& sink);

/// Stores each value at its index, if both sources keep it. They have one count, and `targets` is buffers of one size.
/// No index may come twice; the overload below takes those that do.
void scatter(Stream& stream, const Source& values, const Source& indices, const Sink& targets);

/// Combines each target with the values that name it, in their order. The sum, minimum and maximum of 32-bit and 64-bit
/// integers take no scratch memory, and nor does any operation that commutes on one value of 32 bits, or of 64 where
/// the device has such atomics. A sum of floats narrower than f64 takes 8 bytes a target. All else is sorted by index,
/// which takes two copies of both sources.
void scatter(Stream& stream, const Source& values, const Source& indices, const Sink& targets, const Monoid& op);

}  // namespace treadle
