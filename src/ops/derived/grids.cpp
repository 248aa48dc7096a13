#include "treadle/ops/grids.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sets.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

/// Ends that are on a device keep the work there.
Place place_of_scale(std::string_view caller, const Array& start, const Array& stop, const Place& given) {
  const Place own = common_place(caller, std::array{start, stop});
  return own.device() && given == Place() ? own : given;
}

Array edges_for(const Array& x, const Array& bins, const std::optional<std::vector<double>>& range) {
  if (bins.ndim() == 0) return histogram(range ? astype(x, x.place().default_float()) : x, bins, range).edges;
  if (bins.ndim() != 1 || bins.size() == 0 || any(bins[Slice{0, -1}] > bins[Slice{1}]).item<bool>()) {
    throw ArgumentError("histogramdd: the edges of an axis must be a vector that ascends");
  }
  return bins;
}

}  // namespace

Array logspace(const Array& start, const Array& stop, std::int64_t count, bool endpoint, const Array& base,
               OptionalType type, std::int64_t axis, const Place& place) {
  const Array exponents = linspace(start, stop, count, endpoint, {}, place_of_scale("logspace", start, stop, place));
  // The axis of the samples stays in front of those of the base.
  Shape shape = exponents.shape();
  if (base.ndim() >= shape.size()) shape.insert(shape.begin() + 1, base.ndim() + 1 - shape.size(), 1);
  const Array powers = moveaxis(pow(base, reshape(exponents, shape)), 0, axis);
  return type ? astype(powers, *type) : powers;
}

Array geomspace(const Array& start, const Array& stop, std::int64_t count, bool endpoint, OptionalType type,
                std::int64_t axis, const Place& place) {
  const Place own = place_of_scale("geomspace", start, stop, place);
  const bool is_complex = start.dtype().is_complex || stop.dtype().is_complex || (type && type->is_complex);
  const ItemType working = {own.default_float().part, is_complex};
  const Array first = astype(start, working).to_device(own);
  const Array last = astype(stop, working).to_device(own);
  if ((any(first == 0) || any(last == 0)).item<bool>()) throw ArgumentError("geomspace: an end is 0");
  const Array direction = sign(first);
  const Array series =
      direction * logspace(log10(abs(first)), log10(last / direction), count, endpoint, 10.0, {}, 0, own);
  const Array step = reshape(arange(0, count, 1, int64, own), joined({count}, Shape(series.ndim() - 1, 1)));
  const Array exact = where(step == 0, first, endpoint ? where(step == count - 1, last, series) : series);
  return astype(moveaxis(exact, 0, axis), type.value_or(working));
}

Array vander(const Array& x, std::optional<std::int64_t> columns, bool increasing) {
  if (x.ndim() != 1) throw ArgumentError(concat("vander: takes one axis, not ", x.ndim()));
  const std::int64_t count = columns.value_or(x.size());
  const ItemType type = result_type(x, astype(0, int64));
  if (count <= 1) return ones({x.size(), count}, type, x.place());
  const Array powers = cumulative_prod(broadcast_to(expand_dims(x, 1), {x.size(), count - 1}), 1, type, true);
  return increasing ? powers : flip(powers, 1);
}

std::vector<Array> tril_indices(std::int64_t rows, std::int64_t k, std::optional<std::int64_t> columns,
                                const Place& place) {
  return nonzero(tri(rows, columns, k, bool_, place));
}

std::vector<Array> triu_indices(std::int64_t rows, std::int64_t k, std::optional<std::int64_t> columns,
                                const Place& place) {
  return nonzero(!tri(rows, columns, std::max(k, -Array::most_items) - 1, bool_, place));
}

std::vector<Array> histogramdd(const std::vector<Array>& coordinates, const std::vector<Array>& bins,
                               const std::vector<std::optional<std::vector<double>>>& ranges,
                               const std::optional<Array>& weights, bool density) {
  if (coordinates.empty() || bins.size() != coordinates.size() || ranges.size() != coordinates.size()) {
    throw ArgumentError(concat("histogramdd: ", coordinates.size(), " axes need as many bins and ranges, not ",
                               bins.size(), " and ", ranges.size()));
  }
  std::vector<Array> edges;
  Shape shape;
  Array cell = astype(0, int64);
  Array is_inside = true;
  std::int64_t cells = 1;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const Array& x = coordinates[axis];
    if (x.ndim() != 1 || x.size() != coordinates[0].size()) {
      throw ArgumentError("histogramdd: the coordinates must be vectors of one length");
    }
    const Array& own = edges.emplace_back(edges_for(x, bins[axis], ranges[axis]));
    const std::int64_t count = shape.emplace_back(own.size() - 1);
    if (count != 0 && cells >= (1LL << 31) / count) throw ArgumentError("histogramdd: there are more than 2^31 bins");
    cells *= count;
    // The last bin includes its end.
    const Array bin = searchsorted(own, x, "right") - 1 - astype(x == own[-1], int64);
    is_inside = is_inside && bin >= 0 && bin < count;
    cell = cell * count + bin;
  }
  const ItemType type = cell.place().default_float();
  Array counts = reshape(astype(bincount(where(is_inside, cell, cells), weights, cells)[Slice{0, cells}], type), shape);
  if (density) {
    counts = counts / sum(counts);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      counts =
          counts / reshape(diff(astype(edges[axis], type)), joined({shape[axis]}, Shape(shape.size() - axis - 1, 1)));
    }
  }
  return joined({counts}, edges);
}

}  // namespace treadle
