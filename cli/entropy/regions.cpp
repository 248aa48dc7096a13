#include "entropy/regions.hpp"

#include <algorithm>

namespace treadle::cli {

void Level::add(std::uint64_t first, const Summary& run) {
  if (first != next_window_ && windows_.begin_of(first) > open_.end) close();
  if (open_.entropy.count == 0) open_.begin = windows_.begin_of(first);
  next_window_ = first + run.count;
  open_.end = windows_.end_of(next_window_ - 1);
  open_.entropy.add(run);
  window_count_ += run.count;
}

void Level::close() {
  if (open_.entropy.count == 0) return;
  const auto ranks_above = [](const Region& a, const Region& b) {
    return a.length() != b.length() ? a.length() > b.length() : a.begin < b.begin;
  };
  longest_.push_back(open_);
  std::ranges::push_heap(longest_, ranks_above);
  if (longest_.size() > most_kept_) {
    std::ranges::pop_heap(longest_, ranks_above);
    longest_.pop_back();
  }
  ++region_count_;
  open_ = {};
}

void Regions::add(std::span<const float> values) {
  // Most blocks lie within one level, and are then added at once.
  constexpr std::size_t block_size = 128;
  for (std::size_t first = 0; first < values.size(); first += block_size) {
    const std::span<const float> block = values.subspan(first, std::min(block_size, values.size() - first));
    const Summary summary = summary_of(block);
    if (level_of(summary.least) == level_of(summary.most)) {
      add_run(summary);
    } else {
      for (const float value : block) add_run({1, value, value, value});
    }
  }
}

void Regions::close() {
  high.close();
  low.close();
}

Level* Regions::level_of(float entropy) {
  if (entropy <= thresholds.low) return &low;
  return entropy >= thresholds.high ? &high : nullptr;
}

void Regions::add_run(const Summary& run) {
  if (Level* level = level_of(run.least)) level->add(all.count, run);
  all.add(run);
}

}  // namespace treadle::cli
