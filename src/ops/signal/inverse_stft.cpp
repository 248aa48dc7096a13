#include <cmath>

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/spectra.hpp"

namespace treadle::signal {
namespace {

/// Adds up frames of the axes (..., frames, samples) that start `step` apart. Each is cut into pieces of one step, and
/// piece k of frame f lands on step f + k.
Array overlap_added(const Array& frames, std::int64_t step) {
  constexpr std::int64_t most_fused_pieces = 4;
  const std::size_t last = frames.ndim() - 1;
  const std::int64_t count = frames.shape()[last - 1];
  const std::int64_t pieces = (frames.shape()[last] + step - 1) / step;
  const Array padded = ops::padded_along(ops::resized(frames, last, pieces * step), last - 1, pieces - 1, pieces - 1);
  ArrayLayout landing = ArrayLayout::row_major(padded.shape());
  landing.offset = (pieces - 1) * pieces * step;
  landing.shape[last - 1] = count + pieces - 1;
  landing.shape[last] = pieces;
  landing.strides[last] = step - pieces * step;
  landing.append(step, 1);
  const Array terms = strided_view(padded, landing);
  Array total = pieces > most_fused_pieces ? sum(terms, last, true) : ops::sliced(terms, last, {0, 1});
  for (std::int64_t k = 1; k < pieces && pieces <= most_fused_pieces; ++k)
    total = total + ops::sliced(terms, last, {k, k + 1});
  Shape shape(frames.shape().begin(), frames.shape().end() - 1);
  shape.back() = (count + pieces - 1) * step;
  return ops::sliced(with_shape(total, shape), last - 1, {0, (count - 1) * step + frames.shape()[last]});
}

}  // namespace

std::pair<Array, Array> istft(const Array& values, const Framing& framing, std::int64_t time_axis,
                              std::string_view scaling, bool trims) {
  const std::size_t across = resolve_axis("istft", framing.axis, values.ndim());
  const std::size_t time = resolve_axis("istft", time_axis, values.ndim());
  if (across == time) throw ArgumentError("istft: time and frequency must be different axes");
  if (scaling != "spectrum" && scaling != "psd")
    throw ArgumentError(concat("istft: scaling is 'psd' or 'spectrum', not '", scaling, "'"));
  const std::int64_t length = framing.window.size();
  const std::int64_t step = length - framing.overlap.value_or(length / 2);
  const std::int64_t implied = framing.onesided ? 2 * (values.shape()[across] - 1) : values.shape()[across];
  const std::int64_t nfft = framing.nfft.value_or(framing.onesided && length == implied + 1 ? length : implied);
  if (framing.window.ndim() != 1 || length == 0 || values.shape()[time] == 0)
    throw ArgumentError("istft: the window must have one axis, and neither it nor the frames be empty");
  if (step < 1 || nfft < length)
    throw ArgumentError(
        concat("istft: noverlap must be below the frame's ", length, " samples, and nfft at least that"));

  const Array spectra = moveaxis(values, {time_axis, framing.axis}, {-2, -1});
  const Array frames = ops::resized((framing.onesided ? fft::irfft : fft::ifft)(spectra, nfft, -1, "backward"),
                                    values.ndim() - 1, length);
  const Array window = astype(framing.window, frames.dtype().part);
  const Array gain = scaling == "spectrum" ? sum(window) : sqrt(framing.fs * sum(window * window));
  const Array weights = overlap_added(broadcast_to(window * window, {values.shape()[time], length}), step);
  Array samples = overlap_added(frames * window, step) * gain / where(weights > 1e-10, weights, 1);
  const std::size_t last = samples.ndim() - 1;
  if (trims) samples = ops::sliced(samples, last, {length / 2, samples.shape()[last] - length / 2});
  if (time != values.ndim() - 1) samples = moveaxis(samples, -1, across < time ? time - 1 : time);
  // As in SciPy, the times are as many as the first axis has items.
  return {ops::numbered(samples.shape()[0], values.place().default_float(), values.place()) / framing.fs, samples};
}

}  // namespace treadle::signal
