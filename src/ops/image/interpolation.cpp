// Every geometric transform is map_coordinates() at points that are computed as they are needed.
#include <cmath>
#include <numbers>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/image/arguments.hpp"
#include "ops/image/splines.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/coefficients.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::ndimage {
namespace {

/// Each result's own coordinate along an axis.
Array grid_along(const Shape& shape, std::size_t axis, const Array& x) {
  return astype(ops::coordinates(shape, axis, x.place()), x.place().default_float());
}

/// A row of the matrix times the grid, plus the offset.
Array affine_row(const std::vector<Array>& grid, std::span<const double> row, double offset) {
  Array total = grid[0] * row[0] + offset;
  for (std::size_t k = 1; k < grid.size(); ++k) total = total + grid[k] * row[k];
  return total;
}

/// They are exact at right angles, so that such turns lose no edge.
std::pair<double, double> cosine_and_sine(double degrees) {
  int quarters = 0;
  const double rest = std::remquo(degrees, 90.0, &quarters) * (std::numbers::pi / 180);
  const std::array cycle = {std::cos(rest), -std::sin(rest), -std::cos(rest), std::sin(rest)};
  return {cycle.at(quarters & 3), cycle.at((quarters + 3) & 3)};
}

}  // namespace

Array map_coordinates(const Array& x, const Array& coordinates, const Sampling& sampling) {
  require_real("map_coordinates", coordinates);
  if (coordinates.ndim() < 2 || std::cmp_not_equal(coordinates.shape()[0], x.ndim())) {
    throw ArgumentError(concat("map_coordinates: coordinates of the shape ", shape_text(coordinates.shape()), " for ",
                               x.ndim(), " axes"));
  }
  const Place place = common_place("map_coordinates", std::array{x, coordinates});
  return sampled("map_coordinates", x, unstack(astype(coordinates, place.default_float())), sampling);
}

Array affine_transform(const Array& x, const Array& matrix, const std::vector<double>& offsets,
                       const std::optional<Shape>& shape, const Sampling& sampling) {
  const char* const caller = "affine_transform";
  require_real(caller, matrix);
  const Shape sides = shape.value_or(x.shape());
  const auto ndim = static_cast<std::int64_t>(x.ndim());
  const bool is_diagonal = matrix.shape() == Shape{ndim};
  const bool has_last_row = matrix.shape() == Shape{ndim + 1, ndim + 1};
  const bool has_offsets = has_last_row || matrix.shape() == Shape{ndim, ndim + 1};
  const bool fits =
      is_diagonal || has_offsets ? sides.size() == x.ndim() : matrix.shape() == Shape{ndim, std::ssize(sides)};
  if (!fits || sides.empty() || std::ranges::min(sides) < 0) {
    throw ArgumentError(concat(caller, ": a matrix of the shape ", shape_text(matrix.shape()), " does not take ",
                               shape_text(sides), " to ", shape_text(x.shape())));
  }
  const std::vector<double> entries = ops::doubles_on_host(matrix);
  if (has_last_row && sublist(entries, ndim * (ndim + 1)) != joined(std::vector<double>(ndim), {1}))
    throw ArgumentError(concat(caller, ": a homogeneous matrix's last row is zeros and then 1"));
  const std::vector<double> each = for_each_axis(caller, "offsets", offsets, x.ndim());
  const std::vector<Array> grid = make_list(sides.size(), [&](unsigned axis) { return grid_along(sides, axis, x); });
  const auto coordinate = [&](unsigned axis) {
    if (is_diagonal) {
      const double scale = entries[axis];
      return scale == 0 ? grid[axis] * 0 + each[axis] : (grid[axis] + each[axis] / scale) * scale;
    }
    const std::span row = std::span(entries).subspan(axis * matrix.shape()[1], matrix.shape()[1]);
    return affine_row(grid, row, has_offsets ? row.back() : each[axis]);
  };
  return sampled(caller, x, make_list(x.ndim(), coordinate), sampling);
}

Array shift(const Array& x, const std::vector<double>& distances, const Sampling& sampling) {
  const std::vector<double> each = for_each_axis("shift", "distances", distances, x.ndim());
  const auto coordinate = [&](unsigned axis) { return grid_along(x.shape(), axis, x) - each[axis]; };
  return sampled("shift", x, make_list(x.ndim(), coordinate), sampling);
}

Array zoom(const Array& x, const std::vector<double>& factors, const Sampling& sampling, bool grid_mode) {
  const std::vector<double> each = for_each_axis("zoom", "factors", factors, x.ndim());
  const Shape shape = make_list(x.ndim(), [&](unsigned axis) {
    const double side = std::nearbyint(static_cast<double>(x.shape()[axis]) * each[axis]);
    if (side < 0 || !(side <= static_cast<double>(Array::most_items)))
      throw ArgumentError(concat("zoom: the factor ", Scalar(each[axis]).text(), " gives no possible size"));
    return static_cast<std::int64_t>(side);
  });
  const auto coordinate = [&](unsigned axis) {
    const auto span = [&](std::int64_t side) { return static_cast<double>(side - (grid_mode ? 0 : 1)); };
    const double step = span(shape[axis]) == 0 ? 1 : span(x.shape()[axis]) / span(shape[axis]);
    const Array own = grid_along(shape, axis, x);
    if (grid_mode) return (own + 0.5) * step - 0.5;
    // In f64 the last coordinate rounds as SciPy's does. In f32 it would go over the edge at other sizes.
    return own.dtype() == float64 ? own * step : treadle::minimum(own * step, span(x.shape()[axis]));
  };
  const Array result = sampled("zoom", x, make_list(x.ndim(), coordinate), sampling);
  return sampling.prefilter && each == std::vector(x.ndim(), 1.0) ? x : result;
}

Array rotate(const Array& x, double degrees, const Shape& axes, bool reshapes, const Sampling& sampling) {
  std::vector<std::size_t> plane = Axes(axes).resolve("rotate", x.ndim());
  if (plane.size() != 2 || !std::isfinite(degrees)) throw ArgumentError("rotate: needs two axes and a finite angle");
  std::ranges::sort(plane);
  const auto [cosine, sine] = cosine_and_sine(degrees);
  const std::array<std::array<double, 2>, 2> turn = {{{cosine, sine}, {-sine, cosine}}};
  const auto side = [&](const Shape& shape, std::size_t k) { return static_cast<double>(shape[plane[k]]); };
  Shape shape = x.shape();
  for (std::size_t k = 0; reshapes && k < 2; ++k) {
    const double extent = std::abs(turn.at(k)[0]) * side(x.shape(), 0) + std::abs(turn.at(k)[1]) * side(x.shape(), 1);
    shape[plane[k]] = static_cast<std::int64_t>(std::floor(extent + 0.5));
  }
  std::vector<Array> points = make_list(x.ndim(), [&](unsigned axis) { return grid_along(shape, axis, x); });
  const std::vector<Array> grid = {points[plane[0]], points[plane[1]]};
  for (std::size_t k = 0; k < 2; ++k) {
    const double middle = turn.at(k)[0] * ((side(shape, 0) - 1) / 2) + turn.at(k)[1] * ((side(shape, 1) - 1) / 2);
    points[plane[k]] = affine_row(grid, turn.at(k), (side(x.shape(), k) - 1) / 2 - middle);
  }
  return sampled("rotate", x, points, sampling, axes);
}

}  // namespace treadle::ndimage
