#include "entropy/profile.hpp"

#include <algorithm>

namespace treadle::cli {

void Profile::add(std::span<const float> values) {
  constexpr std::size_t most_bins = 1024;
  while (!values.empty()) {
    if (bins_.empty() || bins_.back().count == bin_size_) {
      if (bins_.size() == most_bins) merge_pairs();
      bins_.emplace_back();
    }
    const std::size_t taken = std::min<std::uint64_t>(bin_size_ - bins_.back().count, values.size());
    bins_.back().add(summary_of(values.first(taken)));
    values = values.subspan(taken);
  }
}

void Profile::merge_pairs() {
  for (std::size_t k = 0; k < bins_.size() / 2; ++k) {
    bins_[k] = bins_[2 * k];
    bins_[k].add(bins_[2 * k + 1]);
  }
  bins_.resize(bins_.size() / 2);
  bin_size_ *= 2;
}

}  // namespace treadle::cli
