// Convolution and pooling.
#include "algorithms/nn/windows.hpp"

#include <limits>

#include "ops/nn/operands.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::nn {
namespace {

/// A larger window is pooled as a reduction, which shares it among threads.
constexpr std::uint64_t most_pooled_taps = 1024;

using Sides = std::array<std::uint64_t, 2>;

Sides sides_of(std::string_view caller, std::string_view name, const Shape& given, std::int64_t least) {
  const auto is_wrong = [&](std::int64_t side) { return side < least || side > INT32_MAX; };
  if (given.empty() || given.size() > 2 || std::ranges::any_of(given, is_wrong)) {
    throw ArgumentError(concat(caller, ": ", name, " must be one or two integers from ", least, " to below 2^31, not ",
                               shape_text(given)));
  }
  return {static_cast<std::uint64_t>(given.front()), static_cast<std::uint64_t>(given.back())};
}

Windows windows_of(std::string_view caller, const Array& x, const Shape& window, const Shape& stride,
                   const Shape& padding, const Shape& dilation) {
  require_axes(caller, "x", x, 4, "(batch, height, width, channels)");
  const std::vector<std::uint64_t> shape(x.shape().begin(), x.shape().end());
  const Sides taps = sides_of(caller, "the window", window, 1);
  const Sides strides = sides_of(caller, "stride", stride, 1);
  const Sides paddings = sides_of(caller, "padding", padding, 0);
  const Sides dilations = sides_of(caller, "dilation", dilation, 1);
  const auto axis = [&](unsigned k) {
    const WindowAxis own = {shape[k + 1], taps[k], strides[k], paddings[k], dilations[k]};
    const std::uint64_t padded = own.pixels + 2 * own.padding;
    if (own.reach() > padded) {
      throw ArgumentError(concat(caller, ": a window that spans ", own.reach(), " pixels does not fit axis ", k + 1,
                                 " of the shape ", shape_text(x.shape()), " with a padding of ", own.padding));
    }
    if (padded > INT32_MAX) throw UnsupportedError(concat(caller, ": a padded side of ", padded, " is 2^31 or more"));
    return own;
  };
  return {shape[0], axis(0), axis(1), shape[3]};
}

Shape result_shape(const Windows& windows, std::int64_t channels) {
  return {static_cast<std::int64_t>(windows.images), static_cast<std::int64_t>(windows.down.windows()),
          static_cast<std::int64_t>(windows.across.windows()), channels};
}

Array pooled_by_reduction(const Array& x, const Windows& windows, Pooling pooling) {
  const auto number = [](std::uint64_t n) { return static_cast<std::int64_t>(n); };
  const std::int64_t top = number(windows.down.padding);
  const std::int64_t left = number(windows.across.padding);
  const auto taps_of = [&](const Array& images, double fill) {
    const Array padded = pad(images, {0, 0, top, top, left, left, 0, 0}, "constant", fill);
    return sliding_window_view(padded, {number(windows.down.taps), number(windows.across.taps)}, {1, 2})
        .at({Slice{}, Slice{.step = number(windows.down.stride)}, Slice{.step = number(windows.across.stride)}});
  };
  if (pooling == Pooling::Maximum) return max(taps_of(x, -std::numeric_limits<double>::infinity()), {4, 5});
  const ItemType working = ops::working_type(x.dtype());
  const Array totals = sum(taps_of(astype(x, working), 0), {4, 5});
  if (pooling == Pooling::Mean) return astype(totals / windows.taps(), x.dtype());
  const Array pixels = ones({1, x.shape()[1], x.shape()[2], 1}, working, x.place());
  return astype(totals / sum(taps_of(pixels, 0), {4, 5}), x.dtype());
}

Array pooled(std::string_view caller, const Array& x, const Shape& window, const std::optional<Shape>& stride,
             const Shape& padding, Pooling pooling) {
  const Windows windows = windows_of(caller, x, window, stride.value_or(window), padding, {1});
  for (const WindowAxis& axis : {windows.down, windows.across}) {
    if (axis.padding < axis.taps && axis.pixels != 0) continue;
    throw ArgumentError(concat(caller, ": a window of ", shape_text(window), " would hold no pixel of the shape ",
                               shape_text(x.shape()), " with a padding of ", shape_text(padding)));
  }
  const Array images = astype(x, layer_type(caller, {x}));
  if (windows.taps() > most_pooled_taps) return pooled_by_reduction(images, windows, pooling);
  const auto work = [=](Stream& stream, const StageData& data) {
    pool(stream, data.inputs[0], windows, pooling, data.sink.value());
  };
  return run_stage({.name = std::string(caller),
                    .inputs = {images},
                    .outputs = {{result_shape(windows, x.shape()[3]), images.dtype()}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 1,
                    .own_bindings = 0})[0];
}

}  // namespace

Array conv2d(const Array& x, const Array& weights, const Shape& stride, const Shape& padding, const Shape& dilation,
             std::int64_t groups) {
  require_axes("conv2d", "weights", weights, 4, "(height, width, channels / groups, output channels)");
  const Shape& sides = weights.shape();
  const Windows windows = windows_of("conv2d", x, {sides[0], sides[1]}, stride, padding, dilation);
  if (groups < 1 || x.shape()[3] % groups != 0 || sides[3] % groups != 0) {
    throw ArgumentError(concat("conv2d: cannot divide ", x.shape()[3], " channels and ", sides[3],
                               " output channels into ", groups, " groups"));
  }
  if (sides[2] != x.shape()[3] / groups) {
    throw ArgumentError(concat("conv2d: weights of the shape ", shape_text(sides), " take ", sides[2],
                               " channels, and x of the shape ", shape_text(x.shape()), " has ", x.shape()[3] / groups,
                               " in each group"));
  }
  const ItemType type = layer_type("conv2d", {x, weights});
  const Shape shape = result_shape(windows, sides[3]);
  if (x.size() == 0 || weights.size() == 0) return zeros(shape, type, common_place("conv2d", std::array{x, weights}));
  const auto work = [=](Stream& stream, const StageData& data) {
    convolve(stream, data.inputs[0], windows, data.inputs[1], groups, data.sink.value());
  };
  return run_stage({.name = "conv2d",
                    .inputs = {astype(x, type), astype(weights, type)},
                    .outputs = {{shape, type}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 64,
                    .own_bindings = 2,
                    .passes = passes_for_terms(weights.size() / sides[3])})[0];
}

Array max_pool2d(const Array& x, const Shape& window, const std::optional<Shape>& stride, const Shape& padding) {
  return pooled("max_pool2d", x, window, stride, padding, Pooling::Maximum);
}

Array avg_pool2d(const Array& x, const Shape& window, const std::optional<Shape>& stride, const Shape& padding,
                 bool count_include_pad) {
  return pooled("avg_pool2d", x, window, stride, padding, count_include_pad ? Pooling::Mean : Pooling::MeanOfPixels);
}

}  // namespace treadle::nn
