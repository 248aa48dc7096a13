#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// Slides the taps over every place where they lie wholly on the signal, and gives the sink each sum of products in
/// row-major order. Both are row-major arrays with as many axes, of one type: numbers, or complex ones of two values.
/// Each item of the signal is read once for each tap, so give it as a buffer.
void correlate_directly(Stream& stream, const Source& signal, const std::vector<std::uint64_t>& signal_shape,
                        const Source& taps, const std::vector<std::uint64_t>& taps_shape, const Sink& sink);

}  // namespace treadle::signal
