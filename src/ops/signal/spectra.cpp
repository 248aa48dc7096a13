#include "treadle/ops/spectra.hpp"

#include <limits>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/frames.hpp"
#include "ops/signal/samples.hpp"
#include "ops/signal/trend.hpp"
#include "treadle/algorithms/signal/frame_power.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::signal {
namespace {

bool is_density(std::string_view caller, std::string_view scaling, std::string_view its_name) {
  if (scaling != its_name && scaling != "spectrum")
    throw ArgumentError(concat(caller, ": scaling is '", its_name, "' or 'spectrum', not '", scaling, "'"));
  return scaling == its_name;
}

Array power_of(const Array& z) {
  static const Formula power("power",
                             [](const Value<>& real, const Value<>& imag) { return norm(Complex<>{real, imag}); });
  return power(z);
}

Source are_finite(const Source& numbers) {
  return Source::generate(numbers.count().capacity(), [&](const Value<>& index) {
    const Tuple parts = numbers.reader()({index});
    return isfinite(parts[0]) && isfinite(parts.back());
  });
}

/// The power of each group of frames over Frames::group_size, with the axes (..., groups, frequencies). With a trend,
/// the frames that are `kept` are those with a finite pivot.
Array group_powers(const ops::Framed& framed, const std::optional<ops::Trend>& trend,
                   const std::optional<Array>& kept) {
  const Shape channels = sublist(framed.samples.shape(), 0, framed.samples.ndim() - 1);
  const auto size = [](std::int64_t number) { return static_cast<std::uint64_t>(number); };
  const Frames frames = {.channels = ops::items_between(channels, 0, channels.size()),
                         .samples = size(framed.samples.shape().back()),
                         .length = size(framed.length),
                         .step = size(framed.step),
                         .padded = size(framed.nfft),
                         .onesided = framed.onesided};
  // A quarter of the window gives a sixteenth of the power, so a group's sum overflows only if its mean would.
  static_assert(Frames::group_size == 16);
  std::vector<Array> inputs = {ops::resized(framed.window * 0.25, 0, framed.nfft)};
  std::vector<std::pair<std::optional<Source> FrameTrends::*, ItemType>> members;
  const auto add = [&](std::optional<Source> FrameTrends::* member, const Array& array) {
    members.emplace_back(member, array.dtype());
    inputs.push_back(array);
  };
  if (trend) add(&FrameTrends::pivot, trend->pivot);
  if (trend) add(&FrameTrends::level, trend->level);
  if (trend && trend->slope) add(&FrameTrends::slope, *trend->slope);
  if (kept && !trend) add(&FrameTrends::kept, *kept);
  const auto work = [frames, members, tests_pivots = kept && trend](Stream& stream, const StageData& data) {
    FrameTrends trends;
    for (std::size_t k = 0; k < members.size(); ++k)
      trends.*members[k].first = ops::items_of(data.inputs[k + 1], members[k].second);
    // A buffer of bools would take one more binding, and standard WebGPU has few.
    if (tests_pivots) trends.kept = are_finite(*trends.pivot);
    sum_frame_powers(stream, data.sources[0], frames, data.inputs[0], trends, data.outputs[0]);
  };
  const Shape own = {static_cast<std::int64_t>(frames.groups()), static_cast<std::int64_t>(frames.frequencies())};
  return run_stage({.name = "welch",
                    .sources = {{framed.samples}},
                    .inputs = inputs,
                    .outputs = {{joined(channels, own), framed.window.dtype()}},
                    .work = work,
                    .source_copies = 64,
                    .own_bindings = 2,
                    .passes = 16})[0];
}

Array mean_power(const ops::Framed& framed, bool skip_nan) {
  const Array frames = framed.frames();
  std::optional<ops::Trend> trend;
  if (framed.detrend != "none") trend.emplace("welch", frames, framed.detrend);
  const ItemType wide = framed.samples.place().default_float();
  const auto mean_over = [&](const Array& count, const std::optional<Array>& kept) {
    const Array total = sum(group_powers(framed, trend, kept), -2, false, wide);
    return astype(total / count * static_cast<double>(Frames::group_size), framed.window.dtype());
  };
  if (!skip_nan) return mean_over(frames.shape()[frames.ndim() - 2], {});
  // A frame's mean shows what it holds, which saves a pass.
  const Array kept = trend ? isfinite(trend->pivot) : all(isfinite(frames), -1, true);
  const Array count = sum(kept, -2, false, wide);
  return where(count > 0, mean_over(count, kept), std::numeric_limits<double>::quiet_NaN());
}

/// The median of so many exponential draws, over their mean.
double median_bias(std::int64_t count) {
  double bias = 1;
  for (std::int64_t k = 2; k < count; k += 2) bias -= 1 / static_cast<double>(k * (k + 1));
  return bias;
}

// The upper of two middle frames may overflow where their mean does not, so the powers are taken at a quarter.
Array median_power(const ops::Framed& framed) {
  const Array powers = power_of(framed.transforms() * 0.5);
  return median(powers, -2) * (4 / median_bias(powers.shape()[powers.ndim() - 2]));
}

/// Two signals in one type, with the shorter padded by zeros, and under one window.
std::pair<ops::Framed, ops::Framed> framed_alike(std::string_view caller, const Array& x, const Array& y,
                                                 const Framing& framing, bool per_frequency) {
  if (framing.axis >= 0 && x.ndim() != y.ndim())
    throw ArgumentError(concat(caller, ": for signals with different numbers of axes, count the axis from the last"));
  const auto time_of = [&](const Array& own) { return resolve_axis(caller, framing.axis, own.ndim()); };
  const std::int64_t length = std::max(x.shape()[time_of(x)], y.shape()[time_of(y)]);
  const ItemType type = ops::sample_type(promote_types(x.dtype(), float32), y.dtype(), x.place());
  const auto matched = [&](const Array& own) {
    return ops::with_ndim(ops::resized(astype(own, type), time_of(own), length), std::max(x.ndim(), y.ndim()));
  };
  const ops::Framed first(caller, matched(x), framing, per_frequency, {2, "constant"});
  ops::Framed second = first;
  second.samples = moveaxis(matched(y), framing.axis, -1);
  return {first, second};
}

}  // namespace

Spectrum stft(const Array& x, const Framing& framing, std::string_view scaling, std::string_view boundary,
              bool padded) {
  ops::Framed framed("stft", x, framing, is_density("stft", scaling, "psd"), {2, "none"});
  framed.samples = ops::extended("stft", framed.samples, framed.length / 2, boundary);
  const std::int64_t missing = ops::cycled(framed.length - framed.samples.shape().back(), framed.step) % framed.length;
  if (padded) framed.samples = ops::padded_along(framed.samples, x.ndim() - 1, 0, missing);
  return framed.labelled(framed.transforms(), boundary == "none" ? static_cast<double>(framed.length) / 2 : 0);
}

Spectrum spectrogram(const Array& x, const Framing& framing, std::string_view scaling, std::string_view mode) {
  if (mode != "psd" && mode != "complex" && mode != "magnitude" && mode != "angle")
    throw ArgumentError(
        concat("spectrogram: the mode '", mode, "' is not supported; use psd, complex, magnitude or angle"));
  const ops::Framed framed("spectrogram", x, framing, is_density("spectrogram", scaling, "density"), {8, "constant"});
  Array values = framed.transforms();
  if (mode == "psd") values = framed.both_sides(power_of(values));
  if (mode == "magnitude") values = abs(values);
  if (mode == "angle") values = angle(values);
  return framed.labelled(values, static_cast<double>(framed.length) / 2);
}

Spectrum welch(const Array& x, const Framing& framing, std::string_view scaling, std::string_view average,
               bool skip_nan) {
  if (average != "mean" && average != "median")
    throw ArgumentError(concat("welch: average is 'mean' or 'median', not '", average, "'"));
  if (average == "median" && skip_nan) throw ArgumentError("welch: skip_nan is not supported with the median");
  const ops::Framed framed("welch", x, framing, is_density("welch", scaling, "density"), {2, "constant"});
  const Array power = average == "mean" ? mean_power(framed, skip_nan) : median_power(framed);
  return framed.labelled(framed.both_sides(power), static_cast<double>(framed.length) / 2);
}

Spectrum csd(const Array& x, const Array& y, const Framing& framing, std::string_view scaling,
             std::string_view average) {
  if (average != "mean" && average != "median")
    throw ArgumentError(concat("csd: average is 'mean' or 'median', not '", average, "'"));
  const auto [first, second] = framed_alike("csd", x, y, framing, is_density("csd", scaling, "density"));
  const Array products = conj(first.transforms()) * second.transforms();
  const auto middle = [&](const Array& parts) {
    return median(parts, -2) / median_bias(parts.shape()[parts.ndim() - 2]);
  };
  const Array density =
      average == "mean" ? mean(products, -2) : make_complex(middle(real(products)), middle(imag(products)));
  return first.labelled(first.both_sides(density), static_cast<double>(first.length) / 2);
}

Spectrum coherence(const Array& x, const Array& y, const Framing& framing) {
  const auto [first, second] = framed_alike("coherence", x, y, framing, true);
  const Array a = first.transforms();
  const Array b = second.transforms();
  const Array size = abs(mean(conj(a) * b, -2));
  const Array ratio = size / mean(power_of(a), -2) * (size / mean(power_of(b), -2));
  return first.labelled(ratio, static_cast<double>(first.length) / 2);
}

}  // namespace treadle::signal
