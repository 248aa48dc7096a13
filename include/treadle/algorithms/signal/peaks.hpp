// Measures of a signal's peaks, as SciPy defines them. Samples are f32 or f64, and positions are i64. A position that
// is out of range fails the launch.
#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// Keeps the highest peak, drops those nearer to it than `distance`, and so on. Of two equal peaks the later counts as
/// higher. The positions ascend. A stretch in which no peak tops all those near it is worked through by one thread.
void thin_peaks(Stream& stream, const Buffer<std::int64_t>& peaks, const Buffer<>& heights, std::uint64_t distance,
                const Buffer<bool>& kept);

/// Each has an item for each peak.
struct Prominences {
  Buffer<> heights;  ///< Above the higher of the two bases.
  /// The lowest sample between the peak and the nearest higher one on that side.
  Buffer<std::int64_t> left_bases;
  Buffer<std::int64_t> right_bases;
};

/// Looks at most `reach` samples from each peak. A peak costs the logarithm of that.
void find_prominences(Stream& stream, const Buffer<>& samples, const Buffer<std::int64_t>& peaks, std::uint64_t reach,
                      const Prominences& results);

/// Writes the interpolated positions at which the samples first fall to each peak's level, or else its bases.
void find_crossings(Stream& stream, const Buffer<>& samples, const Buffer<std::int64_t>& peaks, const Buffer<>& levels,
                    const Buffer<std::int64_t>& left_bases, const Buffer<std::int64_t>& right_bases,
                    const Buffer<>& left, const Buffer<>& right);

}  // namespace treadle::signal
