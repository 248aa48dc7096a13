#include "treadle/ops/ndimage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/algorithms/image/filter.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::ndimage {
namespace {

using image::Boundary;

constexpr std::int64_t most_weights = 1 << 20;

Boundary boundary_named(std::string_view caller, std::string_view mode) {
  static const std::initializer_list<std::pair<std::string_view, Boundary>> names = {
      {"reflect", Boundary::Reflect},   {"grid-mirror", Boundary::Reflect},
      {"mirror", Boundary::Mirror},     {"nearest", Boundary::Nearest},
      {"wrap", Boundary::Wrap},         {"grid-wrap", Boundary::Wrap},
      {"constant", Boundary::Constant}, {"grid-constant", Boundary::Constant}};
  for (const auto& [name, boundary] : names) {
    if (name == mode) return boundary;
  }
  throw ArgumentError(concat(caller, ": the mode is reflect, mirror, nearest, wrap or constant, not '", mode, "'"));
}

template <class T>
std::vector<T> for_each_axis(std::string_view caller, std::string_view what, const std::vector<T>& given,
                             std::size_t axes) {
  if (given.size() == 1) return std::vector<T>(axes, given[0]);
  if (given.size() != axes) throw ArgumentError(concat(caller, ": ", given.size(), " ", what, " for ", axes, " axes"));
  return given;
}

DType float_for(const Array& x) { return ops::working_part(ops::averaged_type(x).part); }

/// An unsigned result wraps below 0, as SciPy's does.
Array like_input(const Array& sums, ItemType type) {
  if (sums.dtype().is_complex) return astype(sums, promote_types(type, complex64));
  return astype(is_unsigned(type.part) && type != uint64 ? astype(sums, int64) : sums, type);
}

/// In floats. The filter lacks only its weights' buffer.
Array weighted_sums(const char* caller, const Array& x, const Array& weights, const image::Filter& filter) {
  image::Filter imaginary = filter;
  imaginary.constant = 0;
  if (weights.dtype().is_complex) {
    const Array turned = weighted_sums(caller, x, imag(weights), filter);
    return weighted_sums(caller, x, real(weights), filter) + make_complex(-imag(turned), real(turned));
  }
  if (x.dtype().is_complex) {
    return make_complex(weighted_sums(caller, real(x), weights, filter),
                        weighted_sums(caller, imag(x), weights, imaginary));
  }
  const auto work = [filter](Stream& stream, const StageData& data) {
    image::Filter whole = filter;
    whole.weights = data.inputs[1];
    image::correlate(stream, data.inputs[0], whole, data.sink.value());
  };
  return run_stage({.name = caller,
                    .inputs = {astype(x, float_for(x)), astype(weights, float_for(x))},
                    .outputs = {{x.shape(), float_for(x)}},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 10,
                    .passes = 2 + static_cast<double>(weights.size()) / 16})[0];
}

image::FilterAxis filter_axis(std::string_view caller, std::int64_t items, std::int64_t weights, std::int64_t origin) {
  if (weights < 1) throw ArgumentError(concat(caller, ": there are no weights"));
  if (origin < -(weights / 2) || origin > (weights - 1) / 2) {
    throw ArgumentError(concat(caller, ": the origin ", origin, " is outside ", weights, " weights"));
  }
  return {static_cast<std::uint64_t>(items), static_cast<std::uint64_t>(weights),
          static_cast<std::uint64_t>(weights / 2 + origin)};
}

image::Filter plain_filter(std::string_view caller, const Array& x, std::string_view mode, double constant) {
  return {map_list(x.shape(), [](std::int64_t side) { return image::FilterAxis{static_cast<std::uint64_t>(side)}; }),
          {},
          boundary_named(caller, mode),
          constant};
}

/// The passes of a separable filter.
class Passes {
 public:
  Passes(const char* caller, const Array& x, const Edges& edges, const Axes& axes)
      : caller_(caller),
        axes_(axes.resolve(caller, x.ndim())),
        modes_(each("modes", edges.modes)),
        constant_(edges.constant) {}

  std::size_t size() const { return axes_.size(); }
  template <class T>
  std::vector<T> each(std::string_view what, const std::vector<T>& given) const {
    return for_each_axis(caller_, what, given, axes_.size());
  }

  Array sums(const Array& x, std::size_t k, const std::vector<double>& weights, std::int64_t origin = 0) const {
    image::Filter filter = plain_filter(caller_, x, modes_[k], constant_);
    filter.axes[axes_[k]] = filter_axis(caller_, x.shape()[axes_[k]], std::ssize(weights), origin);
    const Array held = float_for(x) == DType::F64
                           ? asarray(weights, std::nullopt, x.place())
                           : asarray(std::vector<float>(weights.begin(), weights.end()), std::nullopt, x.place());
    return weighted_sums(caller_, x, held, filter);
  }

  Array operator()(const Array& x, std::size_t k, const std::vector<double>& weights) const {
    return like_input(sums(x, k, weights), x.dtype());
  }

 private:
  const char* caller_;
  std::vector<std::size_t> axes_;
  std::vector<std::string> modes_;
  double constant_;
};

Array correlate_as(const char* caller, const Array& x, const Array& weights, const Edges& edges, const Shape& origins,
                   const Axes& listed, bool flipped) {
  const std::vector<std::size_t> axes = listed.resolve(caller, x.ndim());
  if (weights.ndim() != axes.size()) {
    throw ArgumentError(
        concat(caller, ": weights of the shape ", shape_text(weights.shape()), " for ", axes.size(), " axes"));
  }
  if (edges.modes.size() != 1) throw ArgumentError(concat(caller, ": takes one mode for all axes"));
  image::Filter filter = plain_filter(caller, x, edges.modes[0], edges.constant);
  const Shape each = for_each_axis(caller, "origins", origins, axes.size());
  for (std::size_t k = 0; k < axes.size(); ++k) {
    image::FilterAxis& axis = filter.axes[axes[k]] =
        filter_axis(caller, x.shape()[axes[k]], weights.shape()[k], each[k]);
    if (flipped) axis.centre = axis.weights - 1 - axis.centre;
  }
  Shape order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t k) { return axes[k]; });
  Array turned = flipped ? flip(weights) : weights;
  if (!flipped && weights.dtype().is_complex) turned = conj(weights);
  return like_input(weighted_sums(caller, x, permute_dims(turned, order), filter), x.dtype());
}

/// A derivative of the bell is the bell times a polynomial, and the next polynomial is q' - q x / sigma^2.
std::vector<double> gaussian_weights(double sigma, std::int64_t order, std::int64_t radius) {
  std::vector<double> polynomial(order + 2);
  polynomial[0] = 1;
  for (std::int64_t step = 0; step < order; ++step) {
    const std::vector<double> last = polynomial;
    for (std::int64_t power = 0; power <= order; ++power) {
      polynomial[power] =
          static_cast<double>(power + 1) * last[power + 1] - (power == 0 ? 0 : last[power - 1] / (sigma * sigma));
    }
  }
  std::vector<double> weights;
  double total = 0;
  for (std::int64_t distance = radius; distance >= -radius; --distance) {
    const auto x = static_cast<double>(distance);
    const double bell = std::exp(-0.5 * x * x / (sigma * sigma));
    total += bell;
    weights.push_back(bell * std::accumulate(polynomial.rbegin(), polynomial.rend(), 0.0,
                                             [&](double sum, double c) { return sum * x + c; }));
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

Array edge_filter(const char* caller, const Array& x, std::int64_t axis, const Edges& edges, double middle) {
  const Passes passes(caller, x, edges, {});
  const std::size_t across = resolve_axis(caller, axis, x.ndim());
  Array result = passes(x, across, {-1, 0, 1});
  for (std::size_t k = 0; k < passes.size(); ++k) {
    if (k != across) result = passes(result, k, {1, middle, 1});
  }
  return result;
}

}  // namespace

Array correlate(const Array& x, const Array& weights, const Edges& edges, const Shape& origins, const Axes& axes) {
  return correlate_as("correlate", x, weights, edges, origins, axes, false);
}

Array convolve(const Array& x, const Array& weights, const Edges& edges, const Shape& origins, const Axes& axes) {
  return correlate_as("convolve", x, weights, edges, origins, axes, true);
}

Array gaussian_filter(const Array& x, const std::vector<double>& sigmas, const Edges& edges, const Shape& orders,
                      double truncate, const std::optional<Shape>& radii, const Axes& axes) {
  const Passes passes("gaussian_filter", x, edges, axes);
  Array result = x;
  for (std::size_t k = 0; k < passes.size(); ++k) {
    const double sigma = passes.each("sigmas", sigmas)[k];
    const std::int64_t order = passes.each("orders", orders)[k];
    const double radius =
        radii ? static_cast<double>(passes.each("radii", *radii)[k]) : std::floor(truncate * sigma + 0.5);
    const bool is_sound = sigma >= 0 && radius >= 0 && 2 * radius < most_weights;
    if (!is_sound || order < 0 || order > 64) {
      throw ArgumentError(concat("gaussian_filter: sigma ", Scalar(sigma).text(),
                                 " must give a radius from 0 to below 2^19, and the order ", order,
                                 " be from 0 to 64"));
    }
    if (sigma > 1e-15) result = passes(result, k, gaussian_weights(sigma, order, static_cast<std::int64_t>(radius)));
  }
  return result;
}

Array uniform_filter(const Array& x, const Shape& sizes, const Edges& edges, const Shape& origins, const Axes& axes) {
  const Passes passes("uniform_filter", x, edges, axes);
  Array result = x;
  for (std::size_t k = 0; k < passes.size(); ++k) {
    const std::int64_t size = passes.each("sizes", sizes)[k];
    if (size < 1 || size > most_weights)
      throw ArgumentError(concat("uniform_filter: a size is from 1 to 2^20, not ", size));
    if (size == 1) continue;
    // Dividing last keeps the mean of equal integers whole.
    result = like_input(passes.sums(result, k, std::vector<double>(size, 1), passes.each("origins", origins)[k]) / size,
                        x.dtype());
  }
  return result;
}

Array sobel(const Array& x, std::int64_t axis, const Edges& edges) { return edge_filter("sobel", x, axis, edges, 2); }

Array prewitt(const Array& x, std::int64_t axis, const Edges& edges) {
  return edge_filter("prewitt", x, axis, edges, 1);
}

Array laplace(const Array& x, const Edges& edges, const Axes& axes) {
  const Passes passes("laplace", x, edges, axes);
  Array result = x;
  for (std::size_t k = 0; k < passes.size(); ++k)
    result = k == 0 ? passes(x, k, {1, -2, 1}) : result + passes(x, k, {1, -2, 1});
  return result;
}

}  // namespace treadle::ndimage
