#pragma once

#include <vector>

#include "entropy/summary.hpp"

namespace treadle::cli {

/// A stream of entropies of unknown length, in few enough bins to draw. When they run out, pairs of them are merged.
class Profile {
 public:
  void add(std::span<const float> values);

  /// All but the last hold equally many values.
  const std::vector<Summary>& bins() const { return bins_; }

 private:
  void merge_pairs();

  std::uint64_t bin_size_ = 1;
  std::vector<Summary> bins_;
};

}  // namespace treadle::cli
