// Convolution and filters, with NumPy's and SciPy's results. `mode` is "full", "same" or "valid".
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

// NumPy's, for one axis. "same" has the length of the longer array.
Array convolve(const Array& a, const Array& v, std::string_view mode = "full");
Array correlate(const Array& a, const Array& v, std::string_view mode = "valid");

namespace signal {

// Over all axes. "same" has the shape of `a`. `method` is "direct", "fft", or "auto" for the faster of the two; that
// keeps integers exact, and an infinity or NaN in the sums that it is in. With "fft", one NaN reaches every result.
Array convolve(const Array& a, const Array& b, std::string_view mode = "full", std::string_view method = "auto");
Array correlate(const Array& a, const Array& b, std::string_view mode = "full", std::string_view method = "auto");
/// The other axes broadcast.
Array fftconvolve(const Array& a, const Array& b, std::string_view mode = "full", const Axes& axes = {});
/// The same in short blocks, which is faster where one array is much the longer.
Array oaconvolve(const Array& a, const Array& b, std::string_view mode = "full", const Axes& axes = {});

// Direct, for matrices. Beyond its edges `a` is `fill` ("fill"), repeats ("wrap") or is mirrored ("symm").
Array convolve2d(const Array& a, const Array& b, std::string_view mode = "full", std::string_view boundary = "fill",
                 const Array& fill = false);
Array correlate2d(const Array& a, const Array& b, std::string_view mode = "full", std::string_view boundary = "fill",
                  const Array& fill = false);

/// A filter's results, and the state from which it would go on.
using Filtered = std::pair<Array, Array>;

/// The filter with numerator `b` and denominator `a`, which are read back to the host. A state has the shape of `x`,
/// with one less than the longer of the two at `axis`. With none the filter starts at rest.
Filtered lfilter_with_state(const Array& b, const Array& a, const Array& x, std::int64_t axis,
                            const std::optional<Array>& state);
inline Array lfilter(const Array& b, const Array& a, const Array& x, std::int64_t axis = -1) {
  return lfilter_with_state(b, a, x, axis, {}).first;
}

/// The same for rows of second-order sections, b0 b1 b2 1 a1 a2. A state has an axis of sections, and then the shape of
/// `x` with 2 at `axis`.
Filtered sosfilt_with_state(const Array& sections, const Array& x, std::int64_t axis,
                            const std::optional<Array>& state);
inline Array sosfilt(const Array& sections, const Array& x, std::int64_t axis = -1) {
  return sosfilt_with_state(sections, x, axis, {}).first;
}

/// Filter forwards and then backwards, each time from the steady state of the first sample. Each end is first extended
/// by `width` samples, by default three times the filter's length: "odd", "even", "constant" or "none".
Array filtfilt(const Array& b, const Array& a, const Array& x, std::int64_t axis = -1, std::string_view padding = "odd",
               std::optional<std::int64_t> width = {});
Array sosfiltfilt(const Array& sections, const Array& x, std::int64_t axis = -1, std::string_view padding = "odd",
                  std::optional<std::int64_t> width = {});

/// The median of a box of odd sides around each item, with zeros beyond the edges.
Array medfilt(const Array& x, const Shape& sizes = {3});

/// The derivative of the least-squares polynomial through each window, for samples that are `spacing` apart. `mode` is
/// one of ndimage's, or "interp" to use the first and last windows' polynomials near the ends.
Array savgol_filter(const Array& x, std::int64_t window, std::int64_t degree, std::int64_t derivative = 0,
                    double spacing = 1, std::int64_t axis = -1, std::string_view mode = "interp", double constant = 0);

/// A cosine whose frequency goes from `f0` at time 0 to `f1` at `t1`: "linear", "quadratic", "logarithmic" or
/// "hyperbolic". The phase is in degrees.
Array chirp(const Array& t, double f0, double t1, double f1, std::string_view method = "linear", double phase = 0,
            bool vertex_zero = true, bool is_complex = false);

/// The analytic signal, whose imaginary part is the Hilbert transform. `n` crops `x` or pads it with zeros.
Array hilbert(const Array& x, std::optional<std::int64_t> n = {}, std::int64_t axis = -1);

/// `x` less its mean ("constant") or its least-squares line ("linear").
Array detrend(const Array& x, std::int64_t axis = -1, std::string_view type = "linear");

}  // namespace signal
}  // namespace treadle
