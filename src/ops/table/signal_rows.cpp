// The table's rows for Fourier transforms and signals.
#include "ops/table/row.hpp"
#include "treadle/ops/fft.hpp"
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

/// A function of an array, its Framing and more options, with the Framing's members as parameters.
template <auto function, class... Options>
auto with_framing(const Array& x, const Array& window, double fs, std::optional<std::int64_t> overlap,
                  std::optional<std::int64_t> nfft, const std::string& detrend, bool onesided, std::int64_t axis,
                  std::string_view scaling, Options... options) {
  const signal::Spectrum result =
      function(x, {window, fs, overlap, nfft, detrend, onesided, axis}, scaling, options...);
  return std::array{result.frequencies, result.times, result.values};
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
    {"signal.convolve2d", signal::convolve2d, "in1, in2, mode='full', boundary='fill', fillvalue=0",
     "The direct convolution of matrices. Beyond its edges in1 is fillvalue (\"fill\"), \"wrap\"s or is "
     "\"symm\"etric."},
    {"signal.correlate2d", signal::correlate2d, "in1, in2, mode='full', boundary='fill', fillvalue=0",
     "convolve2d() with in2 reversed and conjugated."},
    {"signal.lfilter", signal::lfilter_with_state, "b, a, x, axis, state -> y, state"},
    {"signal.sosfilt", signal::sosfilt_with_state, "sections, x, axis, state -> y, state"},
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
};

}  // namespace
}  // namespace treadle::table
