// The table's rows for Fourier transforms and signals.
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/peaks.hpp"
#include "treadle/ops/resampling.hpp"
#include "treadle/ops/signal.hpp"
#include "treadle/ops/spectra.hpp"
#include "treadle/ops/windows.hpp"

namespace treadle::table {
namespace {

/// A transform whose `norm` may be nothing, as NumPy's may.
template <auto transform, class Sizes, class Along>
Array with_norm(const Array& x, Sizes sizes, Along along, std::optional<std::string_view> norm) {
  return transform(x, sizes, along, norm.value_or("backward"));
}
template <auto transform>
constexpr auto along_axis = with_norm<transform, fft::Length, std::int64_t>;
template <auto transform>
constexpr auto along_axes = with_norm<transform, const fft::Sides&, const Axes&>;

const Rows fft_rows = {
    {"fft.fft", along_axis<fft::fft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The discrete Fourier transform along an axis."},
    {"fft.ifft", along_axis<fft::ifft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The inverse of fft()."},
    {"fft.rfft", along_axis<fft::rfft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The first n // 2 + 1 frequencies of real items."},
    {"fft.irfft", along_axis<fft::irfft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The inverse of rfft(). n is the length of the result, which is even unless it is given."},
    {"fft.hfft", along_axis<fft::hfft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The real spectrum of a Hermitian signal, from its first half. n is the length of the result."},
    {"fft.ihfft", along_axis<fft::ihfft>, "x, /, n=None, axis=-1, norm: Norm='backward', out=None",
     "The inverse of hfft()."},
    {"fft.fftn", along_axes<fft::fftn>, "x, /, s=None, axes=None, norm: Norm='backward', out=None",
     "The transform over several axes: by default all, or the last len(s)."},
    {"fft.ifftn", along_axes<fft::ifftn>, "x, /, s=None, axes=None, norm: Norm='backward', out=None",
     "The inverse of fftn()."},
    {"fft.rfftn", along_axes<fft::rfftn>, "x, /, s=None, axes=None, norm: Norm='backward', out=None",
     "fftn() of real items, with the last of the axes halved."},
    {"fft.irfftn", along_axes<fft::irfftn>, "x, /, s=None, axes=None, norm: Norm='backward', out=None",
     "The inverse of rfftn(). s is the shape of the result along the axes."},
    {"fft.fft2", along_axes<fft::fftn>, "x, /, s=None, axes=(-2, -1), norm: Norm='backward', out=None",
     "fftn() over the last two axes."},
    {"fft.ifft2", along_axes<fft::ifftn>, "x, /, s=None, axes=(-2, -1), norm: Norm='backward', out=None",
     "ifftn() over the last two axes."},
    {"fft.rfft2", along_axes<fft::rfftn>, "x, /, s=None, axes=(-2, -1), norm: Norm='backward', out=None",
     "rfftn() over the last two axes."},
    {"fft.irfft2", along_axes<fft::irfftn>, "x, /, s=None, axes=(-2, -1), norm: Norm='backward', out=None",
     "irfftn() over the last two axes."},
    {"fft.fftfreq", fft::fftfreq, "n, /, d=1.0, *, dtype=None, device=None",
     "The frequency of each result of fft(), for samples that are d apart."},
    {"fft.rfftfreq", fft::rfftfreq, "n, /, d=1.0, *, dtype=None, device=None",
     "The frequency of each result of rfft(), for samples that are d apart."},
    {"fft.fftshift", fft::fftshift, "x, /, axes=None", "Moves frequency 0 to the middle."},
    {"fft.ifftshift", fft::ifftshift, "x, /, axes=None", "The inverse of fftshift()."},
    {"fft.next_fast_len", fft::next_fast_len, "target, real=False",
     "The least length from target on with no prime factor over 11, or over 5 if real."},
};

template <auto transform>
Array cosine_over(const Array& x, std::int64_t type, const fft::Sides& sides, const Axes& axes,
                  std::optional<std::string_view> norm, std::optional<bool> orthogonalize) {
  return transform(x, sides, axes, {type, norm.value_or("backward"), orthogonalize});
}

template <auto transform>
Array cosine_along(const Array& x, std::int64_t type, fft::Length n, std::int64_t axis,
                   std::optional<std::string_view> norm, std::optional<bool> orthogonalize) {
  if (n && *n < 1) throw ArgumentError("a cosine or sine transform needs at least one point");
  return cosine_over<transform>(x, type, n ? fft::Sides(Shape{*n}) : fft::Sides(), axis, norm, orthogonalize);
}

constexpr const char* cosine_line = "x, type=2, n=None, axis=-1, norm: Norm=None, *, orthogonalize=None";
constexpr const char* cosine_box = "x, type=2, s=None, axes=None, norm: Norm=None, *, orthogonalize=None";

const Rows cosine_rows = {
    {"fft.dct", cosine_along<fft::dctn>, cosine_line,
     "The discrete cosine transform of a type from 1 to 4. `orthogonalize` weights the ends so that its matrix is "
     "orthogonal, as it does by default for the norm \"ortho\"."},
    {"fft.idct", cosine_along<fft::idctn>, cosine_line, "The inverse of dct()."},
    {"fft.dst", cosine_along<fft::dstn>, cosine_line, "The discrete sine transform, with the options of dct()."},
    {"fft.idst", cosine_along<fft::idstn>, cosine_line, "The inverse of dst()."},
    {"fft.dctn", cosine_over<fft::dctn>, cosine_box, "dct() over several axes: by default all, or the last len(s)."},
    {"fft.idctn", cosine_over<fft::idctn>, cosine_box, "The inverse of dctn()."},
    {"fft.dstn", cosine_over<fft::dstn>, cosine_box, "dst() over several axes."},
    {"fft.idstn", cosine_over<fft::idstn>, cosine_box, "The inverse of dstn()."},
};

/// A function of an array, its Framing and more options, with the Framing's members as parameters.
template <auto function, class... Options>
auto with_framing(const Array& x, const Array& window, double fs, std::optional<std::int64_t> overlap,
                  std::optional<std::int64_t> nfft, const std::string& detrend, bool onesided, std::int64_t axis,
                  std::string_view scaling, Options... options) {
  const signal::Spectrum result =
      function(x, {window, fs, overlap, nfft, detrend, onesided, axis}, scaling, options...);
  return std::array{result.frequencies, result.times, result.values};
}

signal::Spectrum cross_spectrum(const Array& x, const signal::Framing& framing, std::string_view scaling,
                                std::string_view average, const Array& y) {
  return signal::csd(x, y, framing, scaling, average);
}

signal::Spectrum coherence_spectrum(const Array& x, const signal::Framing& framing, std::string_view /*scaling*/,
                                    const Array& y) {
  return signal::coherence(x, y, framing);
}

const Rows signal_rows = {
    {"signal.window", signal::windows::get_window, "name, parameters, length, periodic, type, place"},
    {"convolve", convolve, "a, v, mode"},
    {"correlate", correlate, "a, v, mode"},
    {"signal.convolve", signal::convolve, "in1, in2, mode='full', method='auto'",
     "The convolution over all axes: \"direct\", by \"fft\", or the faster. With \"fft\", one NaN reaches every "
     "result."},
    {"signal.correlate", signal::correlate, "in1, in2, mode='full', method='auto'",
     "convolve() with in2 reversed and conjugated."},
    {"signal.fftconvolve", signal::fftconvolve, "in1, in2, mode='full', axes=None",
     "The convolution by FFT along some axes. The others broadcast."},
    {"signal.oaconvolve", signal::oaconvolve, "in1, in2, mode='full', axes=None",
     "fftconvolve() in short blocks, which is faster where one array is much the longer."},
    {"signal.convolve2d", signal::convolve2d, "in1, in2, mode='full', boundary='fill', fillvalue=0",
     "The direct convolution of matrices. Beyond its edges in1 is fillvalue (\"fill\"), \"wrap\"s or is "
     "\"symm\"etric."},
    {"signal.correlate2d", signal::correlate2d, "in1, in2, mode='full', boundary='fill', fillvalue=0",
     "convolve2d() with in2 reversed and conjugated."},
    {"signal.lfilter", signal::lfilter_with_state, "b, a, x, axis, state -> y, state"},
    {"signal.sosfilt", signal::sosfilt_with_state, "sections, x, axis, state -> y, state"},
    {"signal.filtfilt",
     [](const Array& b, const Array& a, const Array& x, std::int64_t axis, std::optional<std::string_view> padding,
        std::optional<std::int64_t> width, std::string_view method) {
       if (method != "pad")
         throw ArgumentError("filtfilt: the only method is 'pad', not '" + std::string(method) + "'");
       return signal::filtfilt(b, a, x, axis, padding.value_or("none"), width);
     },
     "b, a, x, axis=-1, padtype='odd', padlen=None, method='pad'",
     R"(lfilter() forwards and then backwards, which shifts no phase. The ends are first extended: "odd", "even" or "constant".)"},
    {"signal.sosfiltfilt",
     [](const Array& sections, const Array& x, std::int64_t axis, std::optional<std::string_view> padding,
        std::optional<std::int64_t> width) {
       return signal::sosfiltfilt(sections, x, axis, padding.value_or("none"), width);
     },
     "sos, x, axis=-1, padtype='odd', padlen=None", "filtfilt() for second-order sections."},
    {"signal.medfilt",
     [](const Array& x, const std::optional<Shape>& sizes) { return signal::medfilt(x, sizes.value_or(Shape{3})); },
     "volume, kernel_size=None", "The median of a box of odd sides, by default 3, with zeros beyond the edges."},
    {"signal.savgol_filter", signal::savgol_filter,
     "x, window_length, polyorder, deriv=0, delta=1.0, axis=-1, mode='interp', cval=0.0",
     "The least-squares polynomial through each window, or its derivative, at the window's middle."},
    {"signal.chirp", signal::chirp, "t, f0, t1, f1, method='linear', phi=0, vertex_zero=True, *, complex=False",
     "A cosine whose frequency goes from f0 at time 0 to f1 at t1. The phase phi is in degrees."},
    {"signal.hilbert", signal::hilbert, "x, N=None, axis=-1",
     "The analytic signal, whose imaginary part is the Hilbert transform. N crops x or pads it with zeros."},
    {"signal.detrend", signal::detrend, "data, axis=-1, type='linear'",
     R"(The data less its mean ("constant") or its least-squares line ("linear").)"},
    {"signal.stft", with_framing<signal::stft, std::string_view, bool>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, boundary, padded -> frequencies, times, values"},
    {"signal.spectrogram", with_framing<signal::spectrogram, std::string_view>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, mode -> frequencies, times, values"},
    {"signal.welch", with_framing<signal::welch, std::string_view, bool>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, average, skip_nan -> frequencies, times, values"},
    {"signal.csd", with_framing<cross_spectrum, std::string_view, const Array&>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, average, y -> frequencies, times, values"},
    {"signal.coherence", with_framing<coherence_spectrum, const Array&>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, y -> frequencies, times, values"},
    {"signal.istft",
     [](const Array& values, const Array& window, double fs, std::optional<std::int64_t> overlap,
        std::optional<std::int64_t> nfft, bool onesided, std::int64_t axis, std::int64_t time_axis,
        std::string_view scaling, bool trims) {
       return signal::istft(values, {window, fs, overlap, nfft, {}, onesided, axis}, time_axis, scaling, trims);
     },
     "values, window, fs, overlap, nfft, onesided, axis, time_axis, scaling, trims -> times, samples"},
};

const Rows resampling_rows = {
    {"signal.resample", signal::resample, "x, count, axis, window, is_spectrum"},
    {"signal.resampled_times", signal::resampled_times, "times, length, count"},
    {"signal.upfirdn", signal::upfirdn, "h, x, up=1, down=1, axis=-1, mode='constant', cval=0",
     "Puts up - 1 zeros after each sample, convolves with h, and keeps one result in `down`."},
    {"signal.resample_poly",
     [](const Array& x, std::int64_t up, std::int64_t down, std::int64_t axis, const std::optional<Array>& taps,
        std::string_view window, const std::vector<double>& parameters, std::string_view padding,
        std::optional<double> constant) {
       return signal::resample_poly(x, up, down, axis, {taps, window, parameters}, padding, constant);
     },
     "x, up, down, axis, taps, window, parameters, padding, constant"},
    {"signal.decimate", signal::decimate, "x, q, n=None, ftype='iir', axis=-1, zero_phase=True",
     R"(One sample in q, after a Chebyshev ("iir") or windowed-sinc ("fir") low-pass filter of order n.)"},
};

/// Nothing, or the least and the most.
using GivenBounds = const std::optional<std::vector<std::optional<Array>>>&;

auto peaks_with(const Array& x, GivenBounds height, GivenBounds threshold, std::optional<double> distance,
                GivenBounds prominence, GivenBounds width, std::optional<double> window, double relative_height,
                GivenBounds plateau_size) {
  const auto bounds = [](GivenBounds given) -> std::optional<signal::PeakBounds> {
    if (!given) return std::nullopt;
    if (given->size() != 2) throw ArgumentError("find_peaks: a condition has two bounds");
    return signal::PeakBounds{given->front(), given->back()};
  };
  const signal::Peaks peaks = signal::find_peaks(x, {bounds(plateau_size), bounds(height), bounds(threshold), distance,
                                                     bounds(prominence), bounds(width), window, relative_height});
  return std::pair(peaks.positions, peaks.properties);
}

const Rows peak_rows = {
    {"signal.find_peaks", peaks_with,
     "x, height, threshold, distance, prominence, width, window, relative_height, plateau_size -> peaks, properties"},
    {"signal.peak_prominences", signal::peak_prominences, "x, peaks, wlen=None -> prominences, left_bases, right_bases",
     "How far each peak rises above the higher of its bases, and those bases: the lowest samples before a higher one."},
    {"signal.peak_widths",
     [](const Array& x, const Array& peaks, double height, const std::optional<std::vector<Array>>& known,
        std::optional<double> window) {
       if (!known) return signal::peak_widths(x, peaks, height, signal::peak_prominences(x, peaks, window));
       if (known->size() != 3) throw ArgumentError("peak_widths: prominence_data is three arrays");
       return signal::peak_widths(x, peaks, height, {(*known)[0], (*known)[1], (*known)[2]});
     },
     "x, peaks, rel_height=0.5, prominence_data=None, wlen=None -> widths, width_heights, left_ips, right_ips",
     "Each peak's width at that share of its prominence below its top, that level, and the two crossings of it."},
};

}  // namespace
}  // namespace treadle::table
