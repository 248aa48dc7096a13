#include "entropy/summary.hpp"

#include <algorithm>
#include <array>

namespace treadle::cli {

void Summary::add(const Summary& other) {
  count += other.count;
  sum += other.sum;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
}

Summary summary_of(std::span<const float> values) {
  Summary all;
  // Separate lanes let the compiler use vectors, which it may not do by reordering one float sum.
  constexpr std::size_t lanes = 4;
  if (values.size() >= lanes) {
    std::array<double, lanes> sum{};
    std::array<float, lanes> least{};
    std::array<float, lanes> most{};
    least.fill(all.least);
    most.fill(all.most);
    const std::size_t rows = values.size() / lanes;
    for (; values.size() >= lanes; values = values.subspan(lanes)) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const float value = values[lane];
        sum[lane] += value;
        least[lane] = std::min(value, least[lane]);
        most[lane] = std::max(value, most[lane]);
      }
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) all.add({rows, sum[lane], least[lane], most[lane]});
  }
  for (const float value : values) all.add({1, value, value, value});
  return all;
}

}  // namespace treadle::cli
