// The table's rows for Fourier transforms and signals.
#include "ops/table/row.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/signal.hpp"
#include "treadle/ops/spectra.hpp"
#include "treadle/ops/windows.hpp"

namespace treadle::table {
namespace {

const Rows fft_rows = {
    {"fft.fft", fft::fft},           {"fft.ifft", fft::ifft},           {"fft.rfft", fft::rfft},
    {"fft.irfft", fft::irfft},       {"fft.hfft", fft::hfft},           {"fft.ihfft", fft::ihfft},
    {"fft.fftn", fft::fftn},         {"fft.ifftn", fft::ifftn},         {"fft.rfftn", fft::rfftn},
    {"fft.irfftn", fft::irfftn},     {"fft.fftfreq", fft::fftfreq},     {"fft.rfftfreq", fft::rfftfreq},
    {"fft.fftshift", fft::fftshift}, {"fft.ifftshift", fft::ifftshift}, {"fft.next_fast_len", fft::next_fast_len},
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
    {"signal.window", signal::windows::get_window},
    {"convolve", convolve},
    {"correlate", correlate},
    {"signal.convolve", signal::convolve},
    {"signal.correlate", signal::correlate},
    {"signal.fftconvolve", signal::fftconvolve},
    {"signal.convolve2d", signal::convolve2d},
    {"signal.correlate2d", signal::correlate2d},
    {"signal.lfilter", signal::lfilter_with_state},
    {"signal.sosfilt", signal::sosfilt_with_state},
    {"signal.hilbert", signal::hilbert},
    {"signal.detrend", signal::detrend},
    {"signal.stft", with_framing<signal::stft, std::string_view, bool>},
    {"signal.spectrogram", with_framing<signal::spectrogram, std::string_view>},
    {"signal.welch", with_framing<signal::welch, std::string_view, bool>},
};

}  // namespace
}  // namespace treadle::table
