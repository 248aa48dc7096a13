#include "ops/signal/frames.hpp"

#include <cmath>

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "ops/signal/trend.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::ops {

Framed::Framed(std::string_view caller, const Array& x, const signal::Framing& framing, bool per_frequency,
               const Defaults& defaults)
    : caller(caller),
      axis(resolve_axis(caller, framing.axis, x.ndim())),
      samples(moveaxis(astype(x, sample_type(x.dtype(), float32, x.place())), framing.axis, -1)),
      fs(framing.fs),
      length(framing.window.size()),
      step(length - framing.overlap.value_or(length / defaults.overlap_divisor)),
      nfft(framing.nfft.value_or(length)),
      detrend(framing.detrend.empty() ? defaults.detrend : framing.detrend),
      onesided(framing.onesided && !x.dtype().is_complex) {
  if (framing.window.ndim() != 1 || length == 0 || framing.window.dtype().is_complex)
    throw ArgumentError(concat(caller, ": the window must be real numbers along one axis, and not empty"));
  if (fs <= 0) throw ArgumentError(concat(caller, ": the sampling rate fs must be positive"));
  if (step < 1) throw ArgumentError(concat(caller, ": noverlap must be less than the frame's ", length, " samples"));
  if (nfft < length) throw ArgumentError(concat(caller, ": nfft must be at least the frame's ", length, " samples"));
  signal::check_fft_length(caller, nfft);
  // With a largest weight of 1, their squares neither overflow nor underflow.
  Array weights = astype(framing.window, x.place().default_float());
  weights = weights / max(abs(weights));
  const Array norm = per_frequency ? sqrt(sum(weights * weights)) * std::sqrt(fs) : abs(sum(weights));
  window = astype(weights / norm, samples.dtype().part);
}

Array Framed::frames() const {
  if (length > samples.shape().back())
    throw ArgumentError(
        concat(caller, ": the window has ", length, " items and the signal only ", samples.shape().back()));
  ArrayLayout layout = ArrayLayout::row_major(samples.shape());
  layout.shape.back() = (layout.shape.back() - length) / step + 1;
  layout.strides.back() = step;
  layout.append(length, 1);
  return strided_view(samples, layout);
}

Array Framed::transforms() const {
  const Array lines = frames();
  const Array level = detrend == "none" ? lines : Trend(caller, lines, detrend).residuals(lines);
  return onesided ? fft::rfft(level * window, nfft) : fft::fft(level * window, nfft);
}

Array Framed::both_sides(const Array& power) const {
  return onesided ? power * sidedness(nfft, power.dtype().part, power.place()) : power;
}

signal::Spectrum Framed::labelled(const Array& values, double start) const {
  const Place& place = samples.place();
  const std::int64_t count = (samples.shape().back() - length) / step + 1;
  return {(onesided ? fft::rfftfreq : fft::fftfreq)(nfft, 1 / fs, {}, place),
          (arange(0, count, 1, place.default_float(), place) * step + start) / fs, moveaxis(values, -1, axis)};
}

}  // namespace treadle::ops
