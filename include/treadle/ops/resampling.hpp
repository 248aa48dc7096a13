// Changes of a signal's rate, with SciPy's results.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::signal {

/// `count` samples of the periodic signal, by cropping or padding its spectrum. `window` weights that, in the order of
/// fft(). If `is_spectrum`, `x` has been transformed already.
Array resample(const Array& x, std::int64_t count, std::int64_t axis = 0, const std::optional<Array>& window = {},
               bool is_spectrum = false);

/// The times of those samples, from the evenly spaced ones of the `length` old samples.
Array resampled_times(const Array& times, std::int64_t length, std::int64_t count);

/// Puts up - 1 zeros after each sample, convolves with the taps, and keeps one result in `down`. `mode` extends the
/// signal: "constant", "edge", "wrap", "symmetric", "reflect", "antisymmetric", "antireflect", "smooth" or "line".
Array upfirdn(const Array& taps, const Array& x, std::int64_t up = 1, std::int64_t down = 1, std::int64_t axis = -1,
              std::string_view mode = "constant", double constant = 0);

/// The filter of resample_poly().
struct LowPass {
  std::optional<Array> taps{};  ///< Without them it is a sinc of 10 zeros on each side, under the window.
  std::string_view window = "kaiser";
  std::vector<double> parameters = {5};
};

/// upfirdn() without the filter's delay or tails. `padding` is a mode of that, or a level that is taken off and put
/// back: "mean", "median", "minimum" or "maximum".
Array resample_poly(const Array& x, std::int64_t up, std::int64_t down, std::int64_t axis = 0,
                    const LowPass& filter = {}, std::string_view padding = "constant",
                    std::optional<double> constant = {});

/// One sample in `factor`, after a low-pass filter: for "iir" a Chebyshev filter, by default of order 8, and for "fir"
/// a sinc under a Hamming window, by default of order 20 * factor.
Array decimate(const Array& x, std::int64_t factor, std::optional<std::int64_t> order = {},
               std::string_view filter = "iir", std::int64_t axis = -1, bool zero_phase = true);

}  // namespace treadle::signal
