#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// A change of rate along the middle axis of a row-major array of the shape (outer, length, inner).
struct Polyphase {
  std::uint64_t length = 1;
  std::uint64_t inner = 1;
  std::uint64_t up = 1;       ///< Each sample is followed by up - 1 zeros, and that is convolved with the taps.
  std::uint64_t first = 0;    ///< The results are this item of the full convolution,
  std::uint64_t down = 1;     ///< and those so far apart after it,
  std::uint64_t results = 1;  ///< so many in each line.
};

/// Gives the sink the results in row-major order, and multiplies none of the zeros. Both buffers hold f32, or both f64.
void upfirdn(Stream& stream, const Buffer<>& samples, const Buffer<>& taps, const Polyphase& shape, const Sink& sink);

}  // namespace treadle::signal
