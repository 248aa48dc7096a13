#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// How many items at each end of an axis are zeros that only pad the signal.
struct Padding {
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

/// Slides the taps over every place where they lie wholly on the signal, and gives the sink each sum of products in
/// row-major order. Both are row-major arrays with as many axes, of one type: numbers, or complex ones of two values.
/// Each item of the signal is read about once for each row of taps, or for each tap if rows of results are short.
///
/// `padding` is empty or has an entry for each axis. A tap that lies on it adds nothing, even an infinity or NaN.
void correlate_directly(Stream& stream, const Source& signal, const std::vector<std::uint64_t>& signal_shape,
                        const Source& taps, const std::vector<std::uint64_t>& taps_shape, const Sink& sink,
                        const std::vector<Padding>& padding = {});

}  // namespace treadle::signal
