#include "entropy/thresholds.hpp"

#include <algorithm>
#include <cmath>

#include "io/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {

// Each of the 256 counts is binomial, and almost never more than 10 deviations from its mean.
double random_entropy(std::uint64_t window) {
  const auto n = static_cast<double>(window);
  const double mean = n / 256;
  const double reach = 10 * std::sqrt(mean) + 10;
  const auto last = static_cast<std::uint64_t>(std::min(n, mean + reach));
  double entropy = 0;
  for (auto count = static_cast<std::uint64_t>(std::max(1.0, mean - reach)); count <= last; ++count) {
    const auto c = static_cast<double>(count);
    const double log_ways = std::lgamma(n + 1) - std::lgamma(c + 1) - std::lgamma(n - c + 1);
    const double chance = std::exp(log_ways + c * std::log(1.0 / 256) + (n - c) * std::log(255.0 / 256));
    entropy += 256 * chance * c / n * std::log2(n / c);
  }
  return entropy;
}

Thresholds choose_thresholds(std::uint64_t window, std::optional<double> low, std::optional<double> high) {
  const double random = random_entropy(window);
  const Thresholds chosen = {low.value_or(0.25 * random), high.value_or(0.95 * random)};
  if ((!low && !high) || chosen.low < chosen.high) return chosen;
  throw ArgumentError("--low (" + with_decimals(chosen.low, 2) + ") must be below --high (" +
                      with_decimals(chosen.high, 2) + ")");
}

}  // namespace treadle::cli
