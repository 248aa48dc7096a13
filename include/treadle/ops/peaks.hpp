// SciPy's peaks of a signal, which is real and has one axis. Positions are int64, and measures the default float.
#pragma once

#include <array>

#include "treadle/array/array.hpp"

namespace treadle::signal {

/// Each is a number, or has one for each sample. With neither, a property is computed and drops no peak.
struct PeakBounds {
  std::optional<Array> least{};
  std::optional<Array> most{};
};

/// What a peak must be. They apply in this order.
struct PeakConditions {
  std::optional<PeakBounds> plateau_size{};
  std::optional<PeakBounds> height{};
  std::optional<PeakBounds> threshold{};  ///< On its rise above each neighbour.
  /// A peak nearer than this to a higher one that is kept is dropped. Of two equal peaks the later counts as higher.
  std::optional<double> distance{};
  std::optional<PeakBounds> prominence{};
  std::optional<PeakBounds> width{};
  std::optional<double> window{};  ///< As for peak_prominences().
  double relative_height = 0.5;    ///< As for peak_widths().
};

struct Peaks {
  Array positions;
  /// What the conditions computed, under SciPy's names.
  std::vector<std::pair<std::string, Array>> properties;
};

/// The samples above both neighbours, and the middles of such plateaus. A distance, a prominence or a width waits for
/// the number of peaks; otherwise that stays on the device.
Peaks find_peaks(const Array& x, const PeakConditions& conditions = {});

/// How far each peak rises above the higher of its bases, and then the left and the right base: the lowest sample
/// before the next higher one, within a window of so many samples around the peak.
std::array<Array, 3> peak_prominences(const Array& x, const Array& peaks, std::optional<double> window = {});

/// The width of each peak at that share of its prominence below its top, then that level, and where the signal crosses
/// it on the left and on the right. `prominences` is what peak_prominences() gave.
std::array<Array, 4> peak_widths(const Array& x, const Array& peaks, double relative_height,
                                 const std::array<Array, 3>& prominences);

}  // namespace treadle::signal
