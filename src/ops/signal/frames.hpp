#pragma once

#include "treadle/ops/spectra.hpp"

namespace treadle::ops {

/// Samples that are cut into frames, with every default settled. Time is their last axis.
struct Framed {
  struct Defaults {
    std::int64_t overlap_divisor;
    std::string_view detrend;
  };

  /// `per_frequency` scales the window for a density, rather than for a spectrum. Throws ArgumentError, starting with
  /// `caller`, for framing that makes no sense.
  Framed(std::string_view caller, const Array& x, const signal::Framing& framing, bool per_frequency,
         const Defaults& defaults);

  /// A view with the axes (..., frames, samples).
  Array frames() const;
  /// The axes are (..., frames, frequencies).
  Array transforms() const;
  /// Adds the power of the negative frequencies, if they are left out.
  Array both_sides(const Array& power) const;
  /// Moves the last axis of `values` to where the samples had time. The first frame's middle is at sample `start`.
  signal::Spectrum labelled(const Array& values, double start) const;

  std::string_view caller;
  std::size_t axis;
  Array samples;
  Array window;
  double fs;
  std::int64_t length;
  std::int64_t step;
  std::int64_t nfft;
  std::string detrend;
  bool onesided;
};

}  // namespace treadle::ops
