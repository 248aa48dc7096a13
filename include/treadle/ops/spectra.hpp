// Spectra of overlapping frames, with SciPy's results.
#pragma once

#include <string>

#include "treadle/array/array.hpp"

namespace treadle::signal {

/// How samples are cut into frames. Lengths are in samples.
struct Framing {
  /// Real numbers along one axis. A frame has its length.
  Array window;
  /// Samples a unit of time.
  double fs = 1;
  /// The default is half a frame, and an eighth for spectrogram().
  std::optional<std::int64_t> overlap{};
  /// Each frame is padded with zeros to this length.
  std::optional<std::int64_t> nfft{};
  /// What each frame loses: "none", "constant" or "linear". Empty is "none" for stft(), and else "constant".
  std::string detrend{};
  /// Leaves out the negative frequencies, if the samples are real.
  bool onesided = true;
  /// The one that time runs along.
  std::int64_t axis = -1;
};

/// The frequencies take the place of the framed axis. If the values have an axis of frames, it comes last.
struct Spectrum {
  Array frequencies;
  Array times;  ///< Of each frame's middle.
  Array values;
};

/// `scaling` is "spectrum" or "psd". `boundary` says how half a frame is added at each end: "zeros", "even", "odd",
/// "constant" or "none". `padded` adds zeros to fill the last frame.
Spectrum stft(const Array& x, const Framing& framing, std::string_view scaling = "spectrum",
              std::string_view boundary = "zeros", bool padded = true);

/// `scaling` is "density" or "spectrum", and `mode` is "psd", "complex", "magnitude" or "angle".
Spectrum spectrogram(const Array& x, const Framing& framing, std::string_view scaling = "density",
                     std::string_view mode = "psd");

/// The "mean" or "median" of the frames' power. The mean stores no frames. With `skip_nan` it leaves out those that
/// hold NaN or an infinity, and a channel with no others gives NaN.
Spectrum welch(const Array& x, const Framing& framing, std::string_view scaling = "density",
               std::string_view average = "mean", bool skip_nan = false);

/// The cross power of two signals, as welch() averages it. The shorter is padded with zeros, and other axes broadcast.
Spectrum csd(const Array& x, const Array& y, const Framing& framing, std::string_view scaling = "density",
             std::string_view average = "mean");

/// The squared size of that, over the two signals' own powers.
Spectrum coherence(const Array& x, const Array& y, const Framing& framing);

/// The times and the samples from which stft() gave `values`. The framing's axis is that of the frequencies, and its
/// `nfft` is by default what their number implies. `trims` drops the half frame that a boundary added at each end.
std::pair<Array, Array> istft(const Array& values, const Framing& framing, std::int64_t time_axis = -1,
                              std::string_view scaling = "spectrum", bool trims = true);

}  // namespace treadle::signal
