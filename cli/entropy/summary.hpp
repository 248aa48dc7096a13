#pragma once

#include <cstdint>
#include <limits>
#include <span>

namespace treadle::cli {

/// What is kept of some entropies.
struct Summary {
  std::uint64_t count = 0;
  double sum = 0;
  float least = std::numeric_limits<float>::infinity();
  float most = -std::numeric_limits<float>::infinity();

  void add(const Summary& other);
  double mean() const { return sum / static_cast<double>(count); }
};

Summary summary_of(std::span<const float> values);

}  // namespace treadle::cli
