#include "ops/signal/convolution.hpp"

#include <bit>
#include <cmath>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/algorithms/signal/correlation.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::ops {
namespace {

constexpr std::int64_t least_reduced_taps = 4096;
constexpr std::int64_t least_fused_results = 1024;
constexpr std::int64_t most_fused_taps = 512;

/// The circle need only be long enough that nothing wraps into the crop.
std::int64_t circle_length(const Array& a, const Array& b, const Crop& crop, std::size_t axis) {
  const std::int64_t full = a.shape()[axis] + b.shape()[axis] - 1;
  const auto least = static_cast<std::uint64_t>(std::max(crop.start[axis] + crop.size[axis], full - crop.start[axis]));
  return static_cast<std::int64_t>(signal::next_common_length(least));
}

std::vector<std::uint64_t> unsigned_sides(const Array& x) { return {x.shape().begin(), x.shape().end()}; }

}  // namespace

Array convolved_directly(const Array& a, const Array& b, const Crop& crop, std::string_view extension,
                         const Array& fill) {
  const ItemType type = a.dtype();
  if (type == bool_ || (is_float(type.part) && type.bytes() < 4)) {
    const ItemType wide = type == bool_ ? uint32 : float32;
    return astype(convolved_directly(astype(a, wide), astype(b, wide), crop, extension, fill), type);
  }
  Array padded = a;
  Shape widths;
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) {
    const std::int64_t first = crop.start[axis] - (b.shape()[axis] - 1);
    const std::int64_t end = crop.start[axis] + crop.size[axis];
    if (first > 0 || end < a.shape()[axis]) padded = sliced(padded, axis, {std::max<std::int64_t>(first, 0), end});
    widths.insert(widths.end(), {std::max<std::int64_t>(-first, 0), std::max<std::int64_t>(end - a.shape()[axis], 0)});
  }
  // A thread for each of a few very long sums would leave the device idle, and a reduction shares each one out.
  if (a.ndim() == 1 && std::ranges::max(widths) == 0 && b.size() >= least_reduced_taps &&
      16 * crop.size[0] <= b.size()) {
    ArrayLayout windows = ArrayLayout::row_major(padded.shape());
    windows.shape[0] = crop.size[0];
    windows.append(b.size(), 1);
    return sum(strided_view(padded, windows) * flip(b), -1, false, type);
  }
  std::vector<signal::Padding> padding;
  if (std::ranges::max(widths) > 0) {
    padded = pad(padded, widths, extension == "none" ? "constant" : extension, fill);
    for (std::size_t axis = 0; extension == "none" && axis < a.ndim(); ++axis)
      padding.push_back(
          {static_cast<std::uint64_t>(widths[2 * axis]), static_cast<std::uint64_t>(widths[2 * axis + 1])});
  }
  // A long vector is read about once, so its padding fuses in.
  const bool fuses = a.ndim() == 1 && crop.size[0] >= least_fused_results && b.size() <= most_fused_taps;
  const auto work = [type, padding, sides = unsigned_sides(padded), taps = unsigned_sides(b)](Stream& stream,
                                                                                              const StageData& data) {
    const Source samples = data.sources.empty() ? items_of(data.inputs[1], type) : data.sources[0];
    signal::correlate_directly(stream, samples, sides, items_of(data.inputs[0], type), taps, data.sink.value(),
                               padding);
  };
  return run_stage({.name = "convolve",
                    .sources = fuses ? std::vector(1, std::vector{padded}) : std::vector<std::vector<Array>>(),
                    .inputs = fuses ? std::vector{flip(b)} : std::vector{flip(b), padded},
                    .outputs = {{crop.size, type}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 16,
                    .own_bindings = 3,
                    .passes = 1 + static_cast<double>(b.size()) / 8})[0];
}

Array convolved_by_fft(const Array& a, const Array& b, const Crop& crop, std::vector<std::size_t> axes) {
  // Convolving with one item is broadcasting.
  std::erase_if(axes, [&](std::size_t axis) { return a.shape()[axis] == 1 || b.shape()[axis] == 1; });
  const Shape sides = map_list(axes, [&](std::size_t axis) { return circle_length(a, b, crop, axis); });
  const Shape listed(axes.begin(), axes.end());
  const auto forward = a.dtype().is_complex ? fft::fftn : fft::rfftn;
  const auto back = a.dtype().is_complex ? fft::ifftn : fft::irfftn;
  Array result = axes.empty() ? as_samples(a) * as_samples(b)
                              : back(forward(a, sides, listed, "backward") * forward(b, sides, listed, "backward"),
                                     sides, listed, "backward");
  for (std::size_t axis = 0; axis < a.ndim(); ++axis)
    result = sliced(result, axis, {crop.start[axis], crop.start[axis] + crop.size[axis]});
  return result;
}

Array convolved_in_blocks(const Array& a, const Array& b, const Crop& crop, std::vector<std::size_t> axes) {
  if (b.size() > a.size()) return convolved_in_blocks(b, a, crop, std::move(axes));
  // Each axis becomes an axis of blocks and one within a block. One that is not cut has a single block.
  Array padded = a;
  Shape blocks(a.ndim(), 1);
  Crop within;
  Shape kernel_shape;
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) {
    const std::int64_t overlap = b.shape()[axis] - 1;
    // The overlap wastes at most a quarter of a block.
    const auto length = static_cast<std::int64_t>(
        std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(4 * overlap, axes.size() == 1 ? 1024 : 128)));
    const bool is_cut = std::ranges::count(axes, axis) != 0 && crop.size[axis] > 2 * length;
    const std::int64_t step = is_cut ? length - overlap : crop.size[axis];
    if (is_cut) {
      blocks[axis] = (crop.size[axis] + step - 1) / step;
      padded = resized(padded_along(padded, axis, overlap - crop.start[axis], 0), axis, blocks[axis] * step + overlap);
    }
    within.start.insert(within.start.end(), {0, is_cut ? overlap : crop.start[axis]});
    within.size.insert(within.size.end(), {blocks[axis], step});
    kernel_shape.insert(kernel_shape.end(), {1, b.shape()[axis]});
  }
  if (blocks == Shape(a.ndim(), 1)) return convolved_by_fft(a, b, crop, std::move(axes));
  const Shape strides = row_major_strides(padded.shape());
  ArrayLayout frames;
  Shape joined_shape;
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) {
    const std::int64_t step = within.size[2 * axis + 1];
    frames.append(blocks[axis], step * strides[axis]);
    frames.append(padded.shape()[axis] - (blocks[axis] - 1) * step, strides[axis]);
    joined_shape.push_back(blocks[axis] * step);
  }
  for (std::size_t& axis : axes) axis = 2 * axis + 1;
  Array result = with_shape(convolved_by_fft(strided_view(padded, frames), with_shape(b, kernel_shape), within, axes),
                            joined_shape);
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) result = sliced(result, axis, {0, crop.size[axis]});
  return result;
}

Array convolved_by_fft_as_directly(const Array& a, const Array& b, const Crop& crop) {
  const auto convolved = [&](const Array& x, const Array& y) {
    return convolved_by_fft(x, y, crop, Axes().resolve("convolve", a.ndim()));
  };
  const Array a_finite = isfinite(a);
  const Array b_finite = isfinite(b);
  if ((all(a_finite) && all(b_finite)).item<bool>()) return convolved(a, b);

  // Transforms of small whole numbers count each result's terms that are not finite, and add up their signs.
  const ItemType counts = common_place("convolve", std::array{a, b}).default_float();
  const auto over_nonfinite_terms = [&](const Array& x, const Array& y) {
    return rint(convolved(where(a_finite, 0, x), y) + convolved(where(a_finite, x, 0), where(b_finite, 0, y)));
  };
  const auto signs = [&](const Array& x) { return astype(x > 0, counts) - astype(x < 0, counts); };
  const Array terms = over_nonfinite_terms(ones(a.shape(), counts, a.place()), ones(b.shape(), counts, b.place()));
  const Array finite_sums = convolved(where(a_finite, a, 0), where(b_finite, b, 0));
  Array results = where(terms == 0, finite_sums, not_a_number);
  if (a.dtype().is_complex) return results;
  const Array balance = over_nonfinite_terms(signs(a), signs(b));
  const Array infinities = astype(balance, results.dtype()) * std::numeric_limits<double>::infinity();
  return where(terms != 0 && abs(balance) == terms, infinities, results);
}

// Both are counted in the time of one product. The constant stands for the transforms' launches.
bool is_fft_faster(const Array& a, const Array& b, const Crop& crop) {
  const auto taps = static_cast<double>(std::min(a.size(), b.size()));
  double products = a.dtype().is_complex ? 2 * taps : taps;
  double points = 1;
  for (std::size_t axis = 0; axis < a.ndim(); ++axis) {
    const std::int64_t length = circle_length(a, b, crop, axis);
    if (std::cmp_greater(length, signal::longest_fft)) return false;
    products *= static_cast<double>(crop.size[axis]);
    points *= static_cast<double>(length);
  }
  // A few very long sums would leave a GPU idle.
  return taps > 1 << 15 || products > 12 * points * std::log2(points) + 2e6;
}

}  // namespace treadle::ops
