#include "measure/timing.hpp"

#include <algorithm>

namespace treadle::measure {

double median_seconds(Stream& stream, const std::function<void()>& work, const TimingOptions& options) {
  const auto time_batch = [&](int calls) {
    const double total = stream.time([&] {
      for (int call = 0; call < calls; ++call) work();
    });
    return total / calls;
  };
  time_batch(1);
  const int calls = options.calls > 0 ? options.calls : static_cast<int>(std::clamp(0.01 / time_batch(1), 1.0, 20.0));
  // A GPU that has been idle runs its first batch at a lower clock.
  time_batch(calls);

  std::vector<double> seconds(std::max(options.batches, 1));
  for (double& batch : seconds) batch = time_batch(calls);
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace treadle::measure
