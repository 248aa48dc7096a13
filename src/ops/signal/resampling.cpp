#include "treadle/ops/resampling.hpp"

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::signal {

Array resample(const Array& x, std::int64_t count, std::int64_t axis, const std::optional<Array>& window,
               bool is_spectrum) {
  const std::size_t time = resolve_axis("resample", axis, x.ndim());
  const std::int64_t length = x.shape()[time];
  if (count < 1 || length < 1) throw ArgumentError("resample: there must be at least one sample, before and after");
  if (window && window->shape() != Shape{length})
    throw ArgumentError(
        concat("resample: a window of the shape ", shape_text(window->shape()), " for ", length, " samples"));
  const bool is_real = !is_spectrum && !x.dtype().is_complex;
  Array spectrum = is_spectrum ? ops::as_samples(x) : (is_real ? fft::rfft : fft::fft)(x, {}, axis, "backward");
  const DType part = spectrum.dtype().part;
  if (window) {
    const Array weights = is_real ? astype(ops::resized((*window + roll(flip(*window), {1})) / 2, 0, length / 2 + 1),
                                           {part, window->dtype().is_complex})
                                  : *window;
    spectrum = spectrum * ops::along_axis(weights, time, x.ndim());
  }
  // The frequency half the shorter length stands for both its signs there, and for one in the longer.
  const std::int64_t shorter = std::min(count, length);
  // A real transform's last frequency counts once, and the others twice.
  double halfway = count < length ? 1 : 0.5;
  if (is_real && count <= length) halfway *= 2;
  if (shorter % 2 == 0 && halfway != 1) {
    const Array frequency = ops::numbered(spectrum.shape()[time], int64, x.place());
    spectrum = where(ops::along_axis(frequency == shorter / 2, time, x.ndim()), spectrum * halfway, spectrum);
  }
  spectrum = spectrum * (static_cast<double>(count) / static_cast<double>(length));
  const Array positive = ops::sliced(spectrum, time, {0, shorter / 2 + 1});
  if (is_real) return fft::irfft(positive, count, axis);
  const Array negative =
      ops::padded_along(ops::sliced(spectrum, time, {length - shorter / 2}), time, count - shorter / 2, 0);
  return fft::ifft(ops::resized(positive, time, count) + negative, {}, axis);
}

Array resampled_times(const Array& times, std::int64_t length, std::int64_t count) {
  const Array step = (times[1] - times[0]) * (static_cast<double>(length) / static_cast<double>(count));
  return times[0] + step * ops::numbered(count, int64, times.place());
}

}  // namespace treadle::signal
