// Binary morphology, and the connected regions with which it spreads to the end in one step.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/lists.hpp"
#include "ops/image/arguments.hpp"
#include "ops/image/probe.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/algorithms/image/regions.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::ndimage {
namespace {

/// Waiting for the device costs about as much as this many steps of a small image.
constexpr std::int64_t steps_between_checks = 16;
constexpr std::int64_t most_unchecked_steps = 64;

Probe binary_probe(const char* caller, const Array& x, const Structuring& options) {
  if (options.mask && options.mask->shape() != x.shape())
    throw ArgumentError(
        concat(caller, ": a mask of the shape ", shape_text(options.mask->shape()), " for ", shape_text(x.shape())));
  const std::int64_t ndim = std::ssize(options.axes.resolve(caller, x.ndim()));
  return {caller,
          x,
          {.mask = options.structure ? *options.structure : generate_binary_structure(ndim, 1),
           .edges = {{"constant"}, options.border ? 1.0 : 0.0},
           .origins = options.origins,
           .axes = options.axes}};
}

/// The steps to the neighbours before the middle, if the probe is symmetric and reaches no further than 1.
std::optional<std::vector<image::Step>> steps_of(const Probe& probe) {
  const Probe turned = probe.reflected();
  if (turned.mask != probe.mask || turned.centres != probe.centres ||
      std::ranges::any_of(probe.sides, [](std::int64_t side) { return side > 3; }))
    return std::nullopt;
  std::vector<image::Step> steps;
  const std::size_t items = probe.mask.empty() ? probe.count() : probe.mask.size();
  for (std::size_t number = 0; number < items / 2; ++number) {
    if (!probe.mask.empty() && !probe.mask[number]) continue;
    image::Step& step = steps.emplace_back(probe.sides.size());
    auto rest = static_cast<std::int64_t>(number);
    for (std::size_t k = step.size(); k-- > 0; rest /= probe.sides[k])
      step[k] = static_cast<std::int8_t>(rest % probe.sides[k] - probe.centres[k]);
  }
  return steps;
}

std::pair<Array, Array> labelled(const Array& mask, const std::vector<image::Step>& steps) {
  if (mask.size() == 0) return {astype(mask, int32), zeros({}, int32, mask.place())};
  if (mask.ndim() == 0) return {astype(mask, int32), astype(mask, int32)};
  if (mask.size() >> 31 != 0) throw UnsupportedError("label: an image must have under 2^31 items");
  const auto work = [steps, shape = mask.shape()](Stream& stream, const StageData& data) {
    image::label(stream, Buffer<bool>(data.inputs[0]), {shape.begin(), shape.end()}, steps,
                 Buffer<std::int32_t>(data.outputs[0]), Buffer<std::int32_t>(data.outputs[1]));
  };
  const std::vector<Array> found = run_stage(
      {.name = "label", .inputs = {mask}, .outputs = {{mask.shape(), int32}, {{}, int32}}, .work = work, .passes = 16});
  return {found[0], found[1]};
}

/// The items of the mask that are connected to a seed within it.
Array reached_from(const Array& seeds, const Array& mask, const std::vector<image::Step>& steps) {
  const Array labels = labelled(mask, steps).first;
  const auto work = [](Stream& stream, const StageData& data) {
    const Function& read = data.sources[0].reader();
    const Buffer<>& marks = data.outputs[0];
    fill(stream, marks, 0);
    KernelCall("mark_regions").streaming(read).with(marks).launch(stream, data.sources[0].count(), {}, [&] {
      if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
      const Value<> own = read({global_index<UIndex>()})[0];
      if_(and_(own != 0, [&] { return marks.view().atomic_load(own) == 0; }),
          [&] { marks.view().atomic_store(own, 1); });
    });
  };
  const Array marks = run_stage({.name = "mark_regions",
                                 .sources = {{where(seeds, labels, 0)}},
                                 .outputs = {{{mask.size() + 1}, uint32}},
                                 .work = work,
                                 .source_copies = 1})[0];
  return at_positions(marks, labels) != 0;
}

Array binary_step(const Probe& probe, const Array& x, bool erodes, const std::optional<Array>& mask) {
  const Array changed = probe.count() == 0 ? full_like(x, erodes) : probe.extreme(x, erodes);
  return mask ? where(*mask, changed, x) : changed;
}

Array iterated(const char* caller, const Array& x, const Structuring& options, bool erodes) {
  const Probe given = binary_probe(caller, x, options);
  const Probe probe = erodes ? given : given.reflected();
  Array result = binary_step(probe, astype(x, bool_), erodes, options.mask);
  const bool is_endless = options.iterations < 1;
  const auto steps = steps_of(probe);
  if (is_endless && steps && (probe.mask.empty() || probe.mask[probe.mask.size() / 2])) {
    // After the first step the border and the items outside the mask have nothing more to give.
    const Array open = options.mask ? astype(*options.mask, bool_) : full_like(result, true);
    return erodes ? result && !reached_from(!result, open, *steps) : result || reached_from(result, open, *steps);
  }
  // Brent's method finds a cycle: the image is compared with one that was saved after a power of two of steps.
  Array saved = result;
  for (std::int64_t done = 1; done != options.iterations; ++done) {
    const Array before = std::exchange(result, binary_step(probe, result, erodes, options.mask));
    if ((!is_endless && options.iterations <= most_unchecked_steps) || done % steps_between_checks != 0) continue;
    if (array_equal(result, before).item<bool>()) break;
    if (!is_endless) continue;
    if (array_equal(result, saved).item<bool>())
      throw ArgumentError(
          concat(caller, ": with this structure the image never stops changing; give a number of iterations"));
    if (std::has_single_bit(static_cast<std::uint64_t>(done))) saved = result;
  }
  return result;
}

}  // namespace

Array generate_binary_structure(std::int64_t ndim, std::int64_t connectivity) {
  constexpr std::int64_t most_axes = 15;
  if (ndim > most_axes) throw UnsupportedError(concat("a binary structure has at most 15 axes, not ", ndim));
  const Shape shape(std::max<std::int64_t>(ndim, 0), 3);
  const std::vector<bool> flags = make_list(std::lround(std::pow(3, shape.size())), [&](unsigned number) {
    std::int64_t differing = 0;
    for (std::size_t k = 0; k < shape.size(); ++k, number /= 3) differing += number % 3 == 1 ? 0 : 1;
    return differing <= std::max<std::int64_t>(connectivity, 1);
  });
  return asarray(flags, shape, Place::automatic());
}

Array binary_erosion(const Array& x, const Structuring& options) {
  return iterated("binary_erosion", x, options, true);
}
Array binary_dilation(const Array& x, const Structuring& options) {
  return iterated("binary_dilation", x, options, false);
}

Array binary_opening(const Array& x, const Structuring& options) {
  return iterated("binary_opening", iterated("binary_opening", x, options, true), options, false);
}

Array binary_closing(const Array& x, const Structuring& options) {
  return iterated("binary_closing", iterated("binary_closing", x, options, false), options, true);
}

Array binary_fill_holes(const Array& x, const std::optional<Array>& structure, const Shape& origins, const Axes& axes) {
  return !iterated("binary_fill_holes", zeros_like(x, bool_), {structure, 0, !x, true, origins, axes}, false);
}

Array binary_hit_or_miss(const Array& x, const std::optional<Array>& hits, const std::optional<Array>& misses,
                         const Shape& hit_origins, const std::optional<Shape>& miss_origins, const Axes& axes) {
  const char* const caller = "binary_hit_or_miss";
  const Array wanted = hits ? *hits : generate_binary_structure(std::ssize(axes.resolve(caller, x.ndim())), 1);
  const Structuring unwanted = {misses ? *misses : !wanted, 1, {}, true, miss_origins.value_or(hit_origins), axes};
  return iterated(caller, x, {wanted, 1, {}, false, hit_origins, axes}, true) && iterated(caller, !x, unwanted, true);
}

std::pair<Array, Array> label(const Array& x, const std::optional<Array>& structure) {
  const Probe probe = binary_probe("label", x, {structure});
  const auto steps = steps_of(probe);
  if (!steps || probe.sides != Shape(x.ndim(), 3))
    throw ArgumentError("label: the structure must be symmetric about its middle, and have the side 3");
  return labelled(astype(x, bool_), *steps);
}

}  // namespace treadle::ndimage
