// The table's rows for Fourier transforms and signals.
#include "ops/table/row.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/signal.hpp"
#include "treadle/ops/spectra.hpp"
#include "treadle/ops/windows.hpp"

namespace treadle::table {
namespace {

const Rows fft_rows = {
    {"fft.fft", fft::fft, "x, n, axis, norm"},
    {"fft.ifft", fft::ifft, "x, n, axis, norm"},
    {"fft.rfft", fft::rfft, "x, n, axis, norm"},
    {"fft.irfft", fft::irfft, "x, n, axis, norm"},
    {"fft.hfft", fft::hfft, "x, n, axis, norm"},
    {"fft.ihfft", fft::ihfft, "x, n, axis, norm"},
    {"fft.fftn", fft::fftn, "x, sides, axes, norm"},
    {"fft.ifftn", fft::ifftn, "x, sides, axes, norm"},
    {"fft.rfftn", fft::rfftn, "x, sides, axes, norm"},
    {"fft.irfftn", fft::irfftn, "x, sides, axes, norm"},
    {"fft.fftfreq", fft::fftfreq, "n, spacing, type, place"},
    {"fft.rfftfreq", fft::rfftfreq, "n, spacing, type, place"},
    {"fft.fftshift", fft::fftshift, "x, axes"},
    {"fft.ifftshift", fft::ifftshift, "x, axes"},
    {"fft.next_fast_len", fft::next_fast_len, "target, real"},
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
    {"signal.convolve", signal::convolve, "a, b, mode, method"},
    {"signal.correlate", signal::correlate, "a, b, mode, method"},
    {"signal.fftconvolve", signal::fftconvolve, "a, b, mode, axes"},
    {"signal.convolve2d", signal::convolve2d, "a, b, mode, boundary, fill"},
    {"signal.correlate2d", signal::correlate2d, "a, b, mode, boundary, fill"},
    {"signal.lfilter", signal::lfilter_with_state, "b, a, x, axis, state -> y, state"},
    {"signal.sosfilt", signal::sosfilt_with_state, "sections, x, axis, state -> y, state"},
    {"signal.hilbert", signal::hilbert, "x, n, axis"},
    {"signal.detrend", signal::detrend, "x, axis, type"},
    {"signal.stft", with_framing<signal::stft, std::string_view, bool>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, boundary, padded -> frequencies, times, values"},
    {"signal.spectrogram", with_framing<signal::spectrogram, std::string_view>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, mode -> frequencies, times, values"},
    {"signal.welch", with_framing<signal::welch, std::string_view, bool>,
     "x, window, fs, overlap, nfft, detrend, onesided, axis, scaling, average, skip_nan -> frequencies, times, values"},
};

}  // namespace
}  // namespace treadle::table
