// The table's rows for Fourier transforms and signals.
#include "ops/table/row.hpp"
#include "treadle/ops/fft.hpp"

namespace treadle::table {
namespace {

const Rows fft_rows = {
    {"fft.fft", fft::fft},           {"fft.ifft", fft::ifft},           {"fft.rfft", fft::rfft},
    {"fft.irfft", fft::irfft},       {"fft.hfft", fft::hfft},           {"fft.ihfft", fft::ihfft},
    {"fft.fftn", fft::fftn},         {"fft.ifftn", fft::ifftn},         {"fft.rfftn", fft::rfftn},
    {"fft.irfftn", fft::irfftn},     {"fft.fftfreq", fft::fftfreq},     {"fft.rfftfreq", fft::rfftfreq},
    {"fft.fftshift", fft::fftshift}, {"fft.ifftshift", fft::ifftshift}, {"fft.next_fast_len", fft::next_fast_len},
};

}  // namespace
}  // namespace treadle::table
