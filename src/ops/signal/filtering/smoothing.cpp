#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/coefficients.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/ndimage.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle::signal {
namespace {

/// The polynomials up to a degree that are orthonormal on a window's points. A fit is a projection on them, and so
/// needs no ill-conditioned system of powers.
struct GramPolynomials {
  std::int64_t window;
  std::int64_t degree;

  /// A derivative of each, at a position in the window.
  std::vector<double> at(double position, std::int64_t derivative) const {
    const auto points = static_cast<long double>(window);
    const auto link = [&](long double k) { return k * std::sqrt((points * points - k * k) / (16 * k * k - 4)); };
    std::vector<long double> row(degree + 1);
    for (std::int64_t order = 0; order <= std::min(derivative, degree + 1); ++order) {
      const std::vector<long double> lower = row;
      row[0] = order == 0 ? 1 / std::sqrt(points) : 0;
      for (std::int64_t k = 0; k < degree; ++k) {
        const long double earlier = k == 0 ? 0 : link(k) * row[k - 1];
        row[k + 1] = ((position - (points - 1) / 2) * row[k] + order * lower[k] - earlier) / link(k + 1);
      }
    }
    return {row.begin(), row.end()};
  }

  /// The same for `count` consecutive positions, as the rows of a matrix beside `x`.
  Array matrix(std::int64_t first, std::int64_t count, std::int64_t derivative, const Array& x) const {
    std::vector<double> rows;
    for (std::int64_t k = first; k < first + count; ++k)
      rows = joined(std::move(rows), at(static_cast<double>(k), derivative));
    return reshape(ops::held_as(x.place().default_float().part, rows, x), {count, degree + 1});
  }
};

}  // namespace

Array medfilt(const Array& x, const Shape& sizes) {
  if (std::ranges::any_of(sizes, [](std::int64_t size) { return size % 2 != 1; }))
    throw ArgumentError(concat("medfilt: each size must be odd, unlike ", shape_text(sizes)));
  return ndimage::median_filter(ops::with_ndim(x, 1), {.sizes = sizes, .edges = {{"constant"}}});
}

Array savgol_filter(const Array& x, std::int64_t window, std::int64_t degree, std::int64_t derivative, double spacing,
                    std::int64_t axis, std::string_view mode, double constant) {
  constexpr std::int64_t most_coefficients = 1 << 24;
  const std::size_t time = resolve_axis("savgol_filter", axis, x.ndim());
  const std::int64_t length = x.shape()[time];
  if (degree < 0 || degree >= window || derivative < 0 || degree >= most_coefficients / window) {
    throw ArgumentError(
        "savgol_filter: polyorder must be from 0 to below window_length, their product under 2^24, and "
        "deriv not negative");
  }
  if (mode == "interp" && window > length)
    throw ArgumentError(
        concat("savgol_filter: the mode 'interp' needs at least the window's ", window, " samples, not ", length));
  const GramPolynomials basis = {window, degree};
  const double scale = std::pow(spacing, -static_cast<double>(derivative));
  const std::vector<double> middle = basis.at(static_cast<double>(window - 1) / 2, derivative);
  const std::vector<double> weights = make_list(window, [&](unsigned k) {
    const std::vector<double> own = basis.at(static_cast<double>(window - 1 - k), 0);
    return scale * std::inner_product(own.begin(), own.end(), middle.begin(), 0.0);
  });
  const ItemType wide = x.place().default_float();
  const Array samples = astype(x, {x.dtype().part == DType::F32 ? DType::F32 : wide.part, x.dtype().is_complex});
  Array result = ndimage::convolve1d(samples, ops::held_as(wide.part, weights, x), axis,
                                     {{std::string(mode == "interp" ? "constant" : mode)}, constant});
  const std::int64_t half = window / 2;
  if (mode != "interp" || half == 0) return result;

  const Array projection = basis.matrix(0, window, 0, x);
  for (const bool is_end : {false, true}) {
    const Array outer = moveaxis(ops::sliced(samples, time, is_end ? Slice{-window} : Slice{0, window}), axis, -1);
    const Array fitted =
        matmul(matmul(outer, projection), transpose(basis.matrix(is_end ? window - half : 0, half, derivative, x)));
    std::vector<Subscript> edge(time + 1, Slice{});
    edge.back() = is_end ? Slice{-half} : Slice{0, half};
    result.set(edge, astype(moveaxis(fitted * scale, -1, axis), result.dtype()));
  }
  return result;
}

}  // namespace treadle::signal
