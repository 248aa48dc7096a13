#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/image/arguments.hpp"
#include "ops/image/image_pass.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/ndimage.hpp"

namespace treadle::ndimage {
namespace {

constexpr std::int64_t most_weights = 1 << 20;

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

  /// The weighted sums along the k-th of the axes.
  Array operator()(const Array& x, std::size_t k, const std::vector<double>& weights) const {
    return ops::filter_image(caller_, x, weights, along(x, k, weights.size(), 0));
  }

  Array means(const Array& x, std::size_t k, const std::vector<double>& weights, double total,
              std::int64_t origin = 0) const {
    return ops::average_image(caller_, x, weights, total, along(x, k, weights.size(), origin));
  }

 private:
  image::Filter along(const Array& x, std::size_t k, std::int64_t weights, std::int64_t origin) const {
    image::Filter filter = plain_filter(caller_, x, modes_[k], constant_);
    filter.axes[axes_[k]] = filter_axis(caller_, x.shape()[axes_[k]], weights, origin);
    filter.skips_zeros = false;
    return filter;
  }

  const char* caller_;
  std::vector<std::size_t> axes_;
  std::vector<std::string> modes_;
  double constant_;
};

/// What sets correlate(), convolve() and their forms for one axis apart.
struct Form {
  const char* caller;
  bool flipped;
  bool skips_zeros;
};

Array correlate_as(const Form& form, const Array& x, const Array& weights, const Edges& edges, const Shape& origins,
                   const Axes& listed) {
  const auto [caller, flipped, skips_zeros] = form;
  const std::vector<std::size_t> axes = listed.resolve(caller, x.ndim());
  if (weights.ndim() != axes.size()) {
    throw ArgumentError(
        concat(caller, ": weights of the shape ", shape_text(weights.shape()), " for ", axes.size(), " axes"));
  }
  if (edges.modes.size() != 1) throw ArgumentError(concat(caller, ": takes one mode for all axes"));
  image::Filter filter = plain_filter(caller, x, edges.modes[0], edges.constant);
  filter.skips_zeros = skips_zeros;
  const Shape each = for_each_axis(caller, "origins", origins, axes.size());
  for (std::size_t k = 0; k < axes.size(); ++k) {
    // As in SciPy, the weights' axes are in the image's order, however `axes` lists them.
    const auto own = std::ranges::count_if(axes, [&](std::size_t other) { return other < axes[k]; });
    image::FilterAxis& axis = filter.axes[axes[k]] =
        filter_axis(caller, x.shape()[axes[k]], weights.shape()[own], each[k]);
    if (flipped) axis.centre = axis.weights - 1 - axis.centre;
  }
  Array turned = flipped ? flip(weights) : weights;
  if (!flipped && weights.dtype().is_complex) turned = conj(weights);
  return ops::like_image(ops::filter_image(caller, x, turned, filter), x);
}

/// Sums in the order of NumPy's pairwise sum.
double pairwise_sum(std::span<const double> terms) {
  constexpr std::size_t lanes = 8;
  if (terms.size() > 128) {
    const std::size_t half = terms.size() / 2 / lanes * lanes;
    return pairwise_sum(terms.first(half)) + pairwise_sum(terms.subspan(half));
  }
  const std::size_t whole = terms.size() / lanes * lanes;
  std::array<double, lanes> sums{};
  for (std::size_t k = 0; k < whole; ++k) sums[k % lanes] += terms[k];
  for (std::size_t count = lanes / 2; count > 0; count /= 2) {
    for (std::size_t k = 0; k < count; ++k) sums[k] = sums[2 * k] + sums[2 * k + 1];
  }
  return std::accumulate(terms.begin() + std::ssize(terms.first(whole)), terms.end(), sums[0]);
}

/// A derivative of the bell is the bell times a polynomial, and the next polynomial is q' - q x / sigma^2. The weights
/// round as SciPy's do, since their last bits decide whether a flat area of integers is truncated to the level below.
std::vector<double> gaussian_weights(double sigma, std::int64_t order, std::int64_t radius) {
  const double variance = sigma * sigma;
  std::vector<double> polynomial(order + 2);
  polynomial[0] = 1;
  for (std::int64_t step = 0; step < order; ++step) {
    const std::vector<double> last = polynomial;
    for (std::int64_t power = 0; power <= order; ++power) {
      polynomial[power] =
          static_cast<double>(power + 1) * last[power + 1] - (power == 0 ? 0 : last[power - 1] * (1 / variance));
    }
  }
  const auto distance = [&](std::int64_t k) { return static_cast<double>(radius - k); };
  const std::vector<double> bell =
      make_list(2 * radius + 1, [&](unsigned k) { return std::exp(-0.5 / variance * (distance(k) * distance(k))); });
  const double total = pairwise_sum(bell);
  return make_list(bell.size(), [&](unsigned k) {
    double sum = 0;
    for (std::int64_t power = 0; power <= order; ++power) sum += polynomial[power] * std::pow(distance(k), power);
    return sum * (bell[k] / total);
  });
}

Array edge_filter(const char* caller, const Array& x, std::int64_t axis, const Edges& edges, double middle) {
  const Passes passes(caller, x, edges, {});
  const std::size_t across = resolve_axis(caller, axis, x.ndim());
  Array result = passes(x, across, {-1, 0, 1});
  for (std::size_t k = 0; k < passes.size(); ++k) {
    if (k != across) result = passes(result, k, {1, middle, 1});
  }
  return ops::like_image(result, x);
}

}  // namespace

Array correlate(const Array& x, const Array& weights, const Edges& edges, const Shape& origins, const Axes& axes) {
  return correlate_as({"correlate", false, true}, x, weights, edges, origins, axes);
}

Array convolve(const Array& x, const Array& weights, const Edges& edges, const Shape& origins, const Axes& axes) {
  return correlate_as({"convolve", true, true}, x, weights, edges, origins, axes);
}

Array correlate1d(const Array& x, const Array& weights, std::int64_t axis, const Edges& edges, std::int64_t origin) {
  return correlate_as({"correlate1d", false, false}, x, weights, edges, {origin}, axis);
}

Array convolve1d(const Array& x, const Array& weights, std::int64_t axis, const Edges& edges, std::int64_t origin) {
  return correlate_as({"convolve1d", true, false}, x, weights, edges, {origin}, axis);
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
    if (sigma <= 1e-15) continue;
    const std::vector<double> weights = gaussian_weights(sigma, order, static_cast<std::int64_t>(radius));
    result = order == 0 ? passes.means(result, k, weights, 1) : passes(result, k, weights);
  }
  return ops::like_image(result, x);
}

Array uniform_filter(const Array& x, const Shape& sizes, const Edges& edges, const Shape& origins, const Axes& axes) {
  const Passes passes("uniform_filter", x, edges, axes);
  Array result = x;
  for (std::size_t k = 0; k < passes.size(); ++k) {
    const std::int64_t size = passes.each("sizes", sizes)[k];
    if (size < 1 || size > most_weights)
      throw ArgumentError(concat("uniform_filter: a size is from 1 to 2^20, not ", size));
    if (size == 1) continue;
    const std::int64_t origin = passes.each("origins", origins)[k];
    result = passes.means(result, k, std::vector<double>(size, 1), static_cast<double>(size), origin);
  }
  return ops::like_image(result, x);
}

Array sobel(const Array& x, std::int64_t axis, const Edges& edges) { return edge_filter("sobel", x, axis, edges, 2); }

Array prewitt(const Array& x, std::int64_t axis, const Edges& edges) {
  return edge_filter("prewitt", x, axis, edges, 1);
}

Array laplace(const Array& x, const Edges& edges, const Axes& axes) {
  const Passes passes("laplace", x, edges, axes);
  Array result = x;
  for (std::size_t k = 0; k < passes.size(); ++k) {
    const Array differences = passes(x, k, {1, -2, 1});
    if (k == 0) {
      result = differences;
    } else {
      result = x.dtype() == bool_ ? result | differences : result + differences;
    }
  }
  return ops::like_image(result, x);
}

}  // namespace treadle::ndimage
