#pragma once

#include <functional>

#include "treadle/runtime/stream.hpp"

namespace treadle::measure {

struct TimingOptions {
  int batches = 7;
  /// Calls in one submission. 0 takes as many as fill about 10 ms, up to 20.
  int calls = 0;
};

/// The device's seconds for one call of `work`: the median of timed batches, after a warm-up that also compiles.
double median_seconds(Stream& stream, const std::function<void()>& work, const TimingOptions& options = {});

}  // namespace treadle::measure
