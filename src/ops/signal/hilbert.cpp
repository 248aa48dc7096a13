#include "ops/signal/samples.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle::signal {

// The inverse transform pads with zeros, and those are the negative frequencies.
Array hilbert(const Array& x, std::optional<std::int64_t> n, std::int64_t axis) {
  if (x.dtype().is_complex) throw ArgumentError("hilbert: the samples must be real");
  const std::size_t time = resolve_axis("hilbert", axis, x.ndim());
  const std::int64_t length = n.value_or(x.shape()[time]);
  check_fft_length("hilbert", std::max<std::int64_t>(length, 0));
  const Array spectrum = fft::rfft(x, length, axis);
  const Array weights = ops::sidedness(length, spectrum.dtype().part, x.place());
  return fft::ifft(spectrum * ops::along_axis(weights, time, x.ndim()), length, axis);
}

}  // namespace treadle::signal
