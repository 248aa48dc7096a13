#include "treadle/algorithms/signal/polyphase.hpp"

#include <numeric>

#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/coefficients.hpp"
#include "ops/signal/filtering/low_pass.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/editing.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/resampling.hpp"
#include "treadle/ops/signal.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::signal {
namespace {

/// `x` with `width` more samples at each end, by one of upfirdn()'s modes.
Array continued(std::string_view caller, const Array& x, std::size_t axis, std::int64_t width, std::string_view mode,
                double constant) {
  const std::int64_t length = x.shape()[axis];
  Shape widths(2 * x.ndim());
  widths[2 * axis] = widths[2 * axis + 1] = width;
  if (mode == "constant" || mode == "edge" || mode == "wrap" || mode == "symmetric" || mode == "reflect")
    return pad(x, widths, mode, constant);
  if (mode == "antireflect") return pad_odd(x, widths, "reflect");
  const Array index = ops::along_axis(ops::numbered(length + 2 * width, int64, x.place()) - width, axis, x.ndim());
  if (mode == "antisymmetric") {
    const Array mirrored = pad(x, widths, "symmetric");
    return where(floor_divide(index, length) % 2 == 0, mirrored, -mirrored);
  }
  if (mode != "smooth" && mode != "line") throw ArgumentError(concat(caller, ": there is no mode '", mode, "'"));
  const std::int64_t run = std::min(mode == "line" ? length - 1 : 1, length - 1);
  const auto slope_from = [&](std::int64_t first) {
    const auto at = [&](std::int64_t k) { return ops::sliced(x, axis, {k, k + 1}); };
    return (at(first + run) - at(first)) / std::max<std::int64_t>(run, 1);
  };
  const Array beyond = astype(index - clip(index, 0, length - 1), x.dtype().part);
  const Array edges = pad(x, widths, "edge");
  return where(beyond == 0, edges, edges + beyond * where(beyond < 0, slope_from(0), slope_from(length - 1 - run)));
}

/// Which results of the convolution at the higher rate are wanted.
struct Rates {
  std::int64_t up;
  std::int64_t down;
  std::int64_t first;
  std::int64_t results;
};

Array polyphase_filtered(const Array& taps, const Array& x, std::size_t axis, const Rates& rates) {
  const auto by = [&](const Array& own_taps, const Array& own) {
    return polyphase_filtered(own_taps, own, axis, rates);
  };
  if (taps.dtype().is_complex) {
    const Array straight = by(real(taps), x);
    const Array turned = by(imag(taps), x);
    return make_complex(real(straight) - imag(turned), imag(straight) + real(turned));
  }
  if (x.dtype().is_complex) return make_complex(by(taps, real(x)), by(taps, imag(x)));
  const auto size = [](std::int64_t number) { return static_cast<std::uint64_t>(number); };
  const Polyphase job = {.length = size(x.shape()[axis]),
                         .inner = ops::items_between(x.shape(), axis + 1, x.ndim()),
                         .up = size(rates.up),
                         .first = size(rates.first),
                         .down = size(rates.down),
                         .results = size(rates.results)};
  const auto work = [job](Stream& stream, const StageData& data) {
    upfirdn(stream, data.inputs[0], data.inputs[1], job, data.sink.value());
  };
  Shape shape = x.shape();
  shape[axis] = rates.results;
  return run_stage(
      {.name = "upfirdn",
       .inputs = {x, taps},
       .outputs = {{shape, x.dtype()}},
       .work = work,
       .writes_to_sink = true,
       .source_copies = 1,
       .passes = 2 + static_cast<double>(taps.size()) / static_cast<double>(4 * std::max(rates.up, rates.down))})[0];
}

/// `x` in the precision of the results.
Array beside_taps(const Array& x, const Array& taps) {
  return astype(
      x, {ops::sample_type(promote_types(taps.dtype(), float32), x.dtype(), x.place()).part, x.dtype().is_complex});
}

Array resampled(std::string_view caller, const Array& taps, const Array& x, std::size_t axis, Rates rates,
                std::string_view mode, double constant) {
  if (taps.ndim() != 1 || taps.size() == 0)
    throw ArgumentError(concat(caller, ": the filter must have one axis, and at least one tap"));
  Array samples = beside_taps(x, taps);
  const DType part = samples.dtype().part;
  if (mode != "constant" || constant != 0) {
    const std::int64_t width = taps.size() / rates.up + 1;
    samples = continued(caller, samples, axis, width, mode, constant);
    rates.first += width * rates.up;
  }
  return polyphase_filtered(astype(taps, {part, taps.dtype().is_complex}), samples, axis, rates);
}

/// The length of the axis.
std::int64_t checked_length(std::string_view caller, const Array& x, std::size_t axis, std::int64_t up,
                            std::int64_t down) {
  const std::int64_t length = x.shape()[axis];
  if (up < 1 || down < 1 || length == 0 ||
      std::max(up, down) > Array::most_items / std::max(length, std::min(up, down))) {
    throw ArgumentError(concat(caller, ": needs samples, and factors from 1 that leave at most 2^48 of them, not ",
                               length, " samples with ", up, " and ", down));
  }
  return length;
}

std::optional<Array> background_of(const Array& x, std::int64_t axis, std::string_view padding) {
  if (padding == "mean") return mean(x, axis, true);
  if (padding == "median") return median(x, axis, true);
  if (padding == "minimum") return min(x, axis, true);
  if (padding == "maximum") return max(x, axis, true);
  return std::nullopt;
}

}  // namespace

Array upfirdn(const Array& taps, const Array& x, std::int64_t up, std::int64_t down, std::int64_t axis,
              std::string_view mode, double constant) {
  const std::size_t time = resolve_axis("upfirdn", axis, x.ndim());
  const std::int64_t last = (checked_length("upfirdn", x, time, up, down) - 1) * up + taps.size() - 1;
  return resampled("upfirdn", taps, x, time, {up, down, 0, last / down + 1}, mode, constant);
}

Array resample_poly(const Array& x, std::int64_t up, std::int64_t down, std::int64_t axis, const LowPass& filter,
                    std::string_view padding, std::optional<double> constant) {
  const std::size_t time = resolve_axis("resample_poly", axis, x.ndim());
  const std::int64_t length = checked_length("resample_poly", x, time, up, down);
  if (constant && padding != "constant") throw ArgumentError("resample_poly: cval is only for the padding 'constant'");
  const std::int64_t common = std::gcd(up, down);
  up /= common;
  down /= common;
  if (up == down) return x;
  const Array samples = filter.taps ? beside_taps(x, *filter.taps) : ops::as_samples(x);
  const std::int64_t rate = std::max(up, down);
  const Array taps = filter.taps
                         ? *filter.taps
                         : ops::held_as(samples.dtype().part,
                                        ops::windowed_sinc(20 * rate, rate, filter.window, filter.parameters), x);
  const Rates rates = {up, down, (taps.size() - 1) / 2, (length * up + down - 1) / down};
  const std::optional<Array> level = background_of(samples, axis, padding);
  const Array gained = astype(taps, promote_types(taps.dtype(), float32)) * up;
  if (!level) return resampled("resample_poly", gained, samples, time, rates, padding, constant.value_or(0));
  return resampled("resample_poly", gained, samples - *level, time, rates, "constant", 0) + *level;
}

Array decimate(const Array& x, std::int64_t factor, std::optional<std::int64_t> order, std::string_view filter,
               std::int64_t axis, bool zero_phase) {
  const std::size_t time = resolve_axis("decimate", axis, x.ndim());
  const std::int64_t length = checked_length("decimate", x, time, 1, factor);
  if (filter != "iir" && filter != "fir")
    throw ArgumentError(concat("decimate: ftype is 'iir' or 'fir', not '", filter, "'"));
  if (order && *order < 1) throw ArgumentError(concat("decimate: the order must be positive, not ", *order));
  const Array samples = x.dtype().bytes() == 2 ? astype(x, x.place().default_float()) : ops::as_samples(x);
  // The coefficients go back to the host, so they are not put on the samples' device.
  const auto held = [&](const std::vector<double>& numbers) { return ops::held_as(samples.dtype().part, numbers, 0); };
  if (filter == "fir") {
    const Array taps = held(ops::windowed_sinc(order.value_or(20 * factor), factor, "hamming", {}));
    const Rates rates = {1, factor, zero_phase ? (taps.size() - 1) / 2 : 0, (length + factor - 1) / factor};
    return resampled("decimate", taps, samples, time, rates, "constant", 0);
  }
  const Array sections =
      reshape(held(ops::chebyshev_sections(order.value_or(8), 0.05, 0.8 / static_cast<double>(factor))), {-1, 6});
  return ops::sliced(zero_phase ? sosfiltfilt(sections, samples, axis) : sosfilt(sections, samples, axis), time,
                     {.step = factor});
}

}  // namespace treadle::signal
