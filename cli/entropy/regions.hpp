#pragma once

#include <vector>

#include "entropy/summary.hpp"
#include "entropy/thresholds.hpp"
#include "entropy/windows.hpp"

namespace treadle::cli {

/// Windows of one level that follow, touch or overlap one another.
struct Region {
  std::uint64_t begin = 0;  ///< In bytes.
  std::uint64_t end = 0;
  Summary entropy;

  std::uint64_t length() const { return end - begin; }
};

/// The regions of one level. It counts them all and keeps the longest.
class Level {
 public:
  Level(const Windows& windows, std::size_t most_kept) : windows_(windows), most_kept_(most_kept) {}

  /// Adds consecutive windows from index `first`, which is past all earlier ones.
  void add(std::uint64_t first, const Summary& run);
  /// Ends the last region.
  void close();

  std::uint64_t window_count() const { return window_count_; }
  std::uint64_t region_count() const { return region_count_; }
  /// In no set order.
  const std::vector<Region>& longest() const { return longest_; }

 private:
  Windows windows_;
  std::size_t most_kept_;
  Region open_;
  std::uint64_t next_window_ = 0;
  std::uint64_t window_count_ = 0;
  std::uint64_t region_count_ = 0;
  std::vector<Region> longest_;  ///< A heap with the shortest on top.
};

/// Sorts a stream of entropies into high and low regions, in bounded memory.
struct Regions {
  Regions(const Windows& windows, const Thresholds& thresholds, std::size_t most_kept)
      : thresholds(thresholds), high(windows, most_kept), low(windows, most_kept) {}

  void add(std::span<const float> values);
  void close();

  Thresholds thresholds;
  Level high;
  Level low;
  Summary all;

 private:
  Level* level_of(float entropy);
  void add_run(const Summary& run);
};

}  // namespace treadle::cli
