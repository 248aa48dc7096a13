#pragma once

#include <cstdint>
#include <optional>

namespace treadle::cli {

/// In bits a byte. A window is low at or below `low`, and otherwise high at or above `high`.
struct Thresholds {
  double low = 0;
  double high = 8;
};

/// The mean entropy of windows of random bytes. It is under 8, and far under in a window too short to hold each value
/// many times.
double random_entropy(std::uint64_t window);

/// Those that are not given are 25% and 95% of random_entropy(). Throws ArgumentError if they are out of order.
Thresholds choose_thresholds(std::uint64_t window, std::optional<double> low, std::optional<double> high);

}  // namespace treadle::cli
