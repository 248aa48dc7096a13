#include "ops/image/probe.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/image/arguments.hpp"
#include "ops/signal/coefficients.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::ndimage {
namespace {

/// A box of more items is cheaper one axis at a time.
constexpr std::int64_t most_unseparated = 25;
/// Each neighbour's offset is listed on the host.
constexpr double most_neighbours = 1 << 24;

/// pad()'s name for it.
std::string_view padding_mode(image::Boundary boundary) {
  constexpr std::array names = {"symmetric", "reflect", "edge", "wrap", "constant"};
  return names.at(static_cast<std::size_t>(boundary));
}

}  // namespace

Probe::Probe(const char* caller, const Array& x, const Footprint& footprint, bool is_separable)
    : caller(caller), sides(x.ndim(), 1), centres(x.ndim()), constant(footprint.edges.constant) {
  require_real(caller, x);
  const std::vector<std::size_t> axes = footprint.axes.resolve(caller, x.ndim());
  const std::optional<Array>& shaped = footprint.mask ? footprint.mask : footprint.heights;
  if (!shaped && !footprint.sizes) throw ArgumentError(concat(caller, ": needs a size or a footprint"));
  if (shaped && (shaped->ndim() != axes.size() || footprint.heights.value_or(*shaped).shape() != shaped->shape())) {
    throw ArgumentError(concat(caller, ": a footprint and a structure need one shape of ", axes.size(),
                               " axes, unlike ", shape_text(shaped->shape())));
  }
  if ((shaped || !is_separable) && !std::ranges::is_sorted(axes))
    throw ArgumentError(concat(caller, ": the axes must be in ascending order"));
  const Shape sizes = shaped ? shaped->shape() : for_each_axis(caller, "sizes", *footprint.sizes, axes.size());
  const Shape origins = for_each_axis(caller, "origins", footprint.origins, axes.size());
  const std::vector<std::string> listed = for_each_axis(caller, "modes", footprint.edges.modes, axes.size());
  modes.assign(x.ndim(), listed.empty() ? "nearest" : listed[0]);
  double items = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    sides[axes[k]] = sizes[k];
    centres[axes[k]] = static_cast<std::int64_t>(filter_axis(caller, 1, sizes[k], origins[k]).centre);
    boundary_named(caller, modes[axes[k]] = listed[k]);
    items *= static_cast<double>(sizes[k]);
  }
  if (items > (is_separable ? static_cast<double>(Array::most_items) : most_neighbours))
    throw UnsupportedError(concat(caller, ": a box of the sizes ", shape_text(sizes), " is too large"));

  if (footprint.mask) mask = map_list(ops::doubles_on_host(*footprint.mask), [](double item) { return item != 0; });
  if (std::ranges::count(mask, false) == 0) mask.clear();
  if (footprint.heights) {
    const std::vector<double> all = ops::doubles_on_host(*footprint.heights);
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (mask.empty() || mask[k]) heights.push_back(all[k]);
    }
  }
}

std::int64_t Probe::count() const {
  return mask.empty() ? static_cast<std::int64_t>(ops::items_between(sides, 0, sides.size()))
                      : std::ranges::count(mask, true);
}

Probe Probe::reflected() const {
  Probe turned = *this;
  for (std::size_t k = 0; k < sides.size(); ++k) turned.centres[k] = sides[k] - 1 - centres[k];
  turned.mask = {mask.rbegin(), mask.rend()};
  std::ranges::reverse(turned.heights);
  return turned;
}

// Neighbouring axes that have one mode share a gather.
Array Probe::padded(const Array& x) const {
  const Array fill = astype(ops::number_as(constant, x.place().default_float()), x.dtype());
  Array result = x;
  for (std::size_t axis = 0; axis < sides.size();) {
    Shape widths(2 * sides.size());
    const std::string& mode = modes[axis];
    for (; axis < sides.size() && modes[axis] == mode; ++axis) {
      widths[2 * axis] = centres[axis];
      widths[2 * axis + 1] = sides[axis] - 1 - centres[axis];
    }
    if (std::ranges::max(widths) > 0) result = pad(result, widths, padding_mode(boundary_named(caller, mode)), fill);
  }
  return result;
}

Array Probe::extreme(const Array& x, bool least) const {
  if (count() == 0) throw ArgumentError(concat(caller, ": the footprint is all zeros"));
  if (x.size() == 0) return x;
  const ops::Folding folding = ops::extreme_folding(least, x.dtype());
  if (!heights.empty()) {
    const DType type = x.dtype() == float32 ? DType::F32 : x.place().default_float().part;
    const Array whole = padded(astype(x, type));
    const Array added =
        ops::held_as(type, map_list(heights, [&](double height) { return least ? -height : height; }), x);
    return astype(ops::combined_under(caller, {whole}, {whole.shape(), sides, mask}, folding.op, added)[0], x.dtype());
  }
  // Twice the side holds a whole period of any boundary, so a box that reaches further sees nothing new.
  for (std::size_t axis = 0; mask.empty() && axis < sides.size(); ++axis) {
    const std::int64_t reach = 2 * x.shape()[axis];
    if (sides[axis] <= 2 * reach + 1) continue;
    Probe shorter = *this;
    shorter.centres[axis] = std::min(centres[axis], reach);
    shorter.sides[axis] = shorter.centres[axis] + 1 + std::min(sides[axis] - 1 - centres[axis], reach);
    return shorter.extreme(x, least);
  }
  Array result = padded(x);
  if (!mask.empty() || count() <= most_unseparated)
    return ops::combined_under(caller, {result}, {result.shape(), sides, mask}, folding.op)[0];
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (sides[axis] > 1) result = ops::folded_windows(caller, {result}, {axis, sides[axis]}, folding)[0];
  }
  return result;
}

Array Probe::ranked(const Array& x, std::int64_t rank) const {
  if (rank < -count() || rank >= count())
    throw ArgumentError(concat(caller, ": the rank ", rank, " is not among ", count(), " neighbours"));
  if (rank < 0) rank += count();
  if (x.size() == 0) return x;
  if (rank == count() - 1 || (rank == 0 && !ops::is_inexact(x.dtype()))) return extreme(x, rank == 0);
  const Array whole = padded(x);
  const auto line = std::ranges::find(sides, count());
  if (mask.empty() && line != sides.end() && std::cmp_greater(count(), image::Neighbourhood::most_unrolled)) {
    const std::int64_t axis = line - sides.begin();
    return moveaxis(ops::ranked_windows(moveaxis(whole, axis, -1), count(), astype(rank, uint32)).first, -1, axis);
  }
  const auto work = [around = ops::Stencil(whole.shape(), sides, mask).neighbourhood, rank](Stream& stream,
                                                                                            const StageData& data) {
    image::rank_neighbours(stream, data.inputs[0], around, rank, data.sink.value());
  };
  return run_stage({.name = caller,
                    .inputs = {whole},
                    .outputs = {{x.shape(), x.dtype()}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 1,
                    .own_bindings = 1,
                    .passes = 2 + static_cast<double>(count())})[0];
}

}  // namespace treadle::ndimage
