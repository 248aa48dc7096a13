#include "ops/image/splines.hpp"

#include <cmath>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/image/arguments.hpp"
#include "ops/image/image_pass.hpp"
#include "treadle/algorithms/image/spline.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::ndimage {
namespace {

/// SciPy extends an image by so many items before it finds the coefficients, where no symmetry describes the extension.
constexpr std::int64_t prefilter_margin = 12;

void check_order(std::string_view caller, std::int64_t order) {
  if (order < 0 || std::cmp_greater(order, image::Spline::highest_order))
    throw ArgumentError(concat(caller, ": the order is from 0 to 5, not ", order));
}

/// The roots within the unit circle of the polynomial whose coefficients are the B-spline at the integers. The largest
/// comes first.
std::vector<double> spline_poles(std::int64_t order) {
  // Each is a root of z + 1 / z = sum.
  const auto pole = [](double sum) { return 2 / (sum - std::sqrt(sum * sum - 4)); };
  if (order < 4) return {pole(order == 2 ? -6 : -4)};
  const double middle = order == 4 ? -38 : -13;
  const double spread = std::sqrt(order == 4 ? 1216 : 105);
  return {pole(middle + spread), pole(middle - spread)};
}

/// The impulse response of the filter that gives the coefficients, as far as the type can tell it from 0. It falls so
/// fast that a direct sum, in which every item has a thread, beats the usual recursion along each line.
std::vector<double> prefilter_weights(std::int64_t order, DType type) {
  const std::vector<double> poles = spline_poles(order);
  const auto reach = static_cast<int>(std::ceil((type == DType::F32 ? -26 : -55) / std::log2(-poles[0])));
  std::vector<double> weights(2 * reach + 1);
  for (std::size_t k = 0; k < poles.size(); ++k) {
    const double z = poles[k];
    double share = (1 - z) / (1 + z);
    if (poles.size() == 2) {
      const double other = poles[1 - k] + 1 / poles[1 - k];
      share *= (2 - other) / (z + 1 / z - other);
    }
    for (int at = -reach; at <= reach; ++at) weights[at + reach] += share * std::pow(z, std::abs(at));
  }
  return weights;
}

Array spline_coefficients(const char* caller, Array x, std::int64_t order, std::string_view mode,
                          const std::vector<std::size_t>& axes) {
  using enum image::Boundary;
  const image::Boundary named = boundary_named(caller, mode);
  const image::Boundary symmetry = named == Reflect || named == Nearest ? Reflect : Mirror;
  if (order < 2) return x;
  const std::vector<double> weights = prefilter_weights(order, x.dtype().part);
  for (const std::size_t axis : axes) {
    if (x.shape()[axis] < 2) continue;
    image::Filter filter = {
        map_list(x.shape(), [](std::int64_t side) { return image::FilterAxis{static_cast<std::uint64_t>(side)}; }), {}};
    filter.boundary = mode == "grid-wrap" ? Wrap : symmetry;
    filter.skips_zeros = false;
    filter.axes[axis] = filter_axis(caller, x.shape()[axis], std::ssize(weights), 0);
    x = ops::average_image(caller, x, weights, 1, filter);
  }
  return x;
}

}  // namespace

Array sampled(const char* caller, const Array& x, std::vector<Array> points, const Sampling& sampling,
              const Axes& axes) {
  check_order(caller, sampling.order);
  if (x.ndim() == 0) throw ArgumentError(concat(caller, ": the image needs an axis"));
  if (x.size() == 0 && points[0].size() != 0) throw ArgumentError(concat(caller, ": the image is empty"));
  if (x.dtype().is_complex) {
    Sampling imaginary = sampling;
    imaginary.constant = 0;
    return make_complex(sampled(caller, real(x), points, sampling, axes),
                        sampled(caller, imag(x), points, imaginary, axes));
  }
  const std::vector<std::size_t> listed = axes.resolve(caller, x.ndim());
  const DType type = ops::is_inexact(x.dtype()) ? ops::working_part(x.dtype().part) : x.place().default_float().part;
  image::Spline spline = {.axes = {},
                          .coefficients = {},
                          .boundary = boundary_named(caller, sampling.mode),
                          .extends_grid = sampling.mode.starts_with("grid-"),
                          .constant = sampling.constant};
  Array coefficients = x;
  if (sampling.prefilter && sampling.order > 1 && x.size() != 0) {
    coefficients = astype(x, type);
    if (sampling.mode == "nearest" || sampling.mode == "grid-constant") {
      Shape widths(2 * x.ndim());
      for (const std::size_t axis : listed) {
        widths[2 * axis] = widths[2 * axis + 1] = prefilter_margin;
        points[axis] = points[axis] + prefilter_margin;
      }
      coefficients = pad(coefficients, widths, sampling.mode == "nearest" ? "edge" : "constant", sampling.constant);
    }
    coefficients = spline_coefficients(caller, coefficients, sampling.order, sampling.mode, listed);
  }
  double terms = 1;
  for (const std::int64_t side : coefficients.shape()) spline.axes.push_back({static_cast<std::uint64_t>(side), 0});
  for (const std::size_t axis : listed) terms *= 1 + (spline.axes[axis].order = static_cast<unsigned>(sampling.order));
  const auto work = [spline, type](Stream& stream, const StageData& data) {
    image::Spline whole = spline;
    whole.coefficients = data.inputs[0];
    image::sample_spline(stream, whole, data.sources[0], type, data.sink.value());
  };
  const Array values = run_stage({.name = caller,
                                  .sources = {points},
                                  .inputs = {coefficients},
                                  .outputs = {{points[0].shape(), type}},
                                  .work = work,
                                  .writes_to_sink = true,
                                  .source_copies = 1,
                                  .own_bindings = 0,
                                  .passes = 4 + terms})[0];
  if (ops::is_inexact(x.dtype())) return astype(values, x.dtype());
  return x.dtype() == bool_ ? abs(values) >= 1 : astype(values + where(values > 0, astype(0.5, type), -0.5), x.dtype());
}

Array spline_filter(const Array& x, std::int64_t order, std::string_view mode, const Axes& axes) {
  check_order("spline_filter", order);
  return spline_coefficients("spline_filter", astype(x, {x.place().default_float().part, x.dtype().is_complex}), order,
                             mode, axes.resolve("spline_filter", x.ndim()));
}

}  // namespace treadle::ndimage
