// The table's rows for image filters, statistics and polynomials.
#include "ops/table/row.hpp"
#include "treadle/ops/ndimage.hpp"
#include "treadle/ops/polynomials.hpp"
#include "treadle/ops/statistics.hpp"

namespace treadle::table {

/// A list of the modes and the constant.
template <>
struct Parameter<ndimage::Edges> {
  static ndimage::Edges from(const Given& given) {
    List& both = given.list();
    if (both.size() != 2) given.refuse("modes and a constant");
    return {Parameter<std::vector<std::string>>::from({both[0], given.caller}), Given{both[1], given.caller}.real()};
  }
};

namespace {

using MaybeArray = const std::optional<Array>&;

template <auto function>
Array in_type(const Array& x, MaybeArray y, bool rowvar, double ddof, MaybeArray frequencies, MaybeArray weights,
              std::optional<ItemType> type) {
  return function(x, {y, rowvar, ddof, frequencies, weights, type});
}

template <auto function>
Array with_covariance_options(const Array& x, MaybeArray y, bool rowvar, double ddof, MaybeArray frequencies,
                              MaybeArray weights) {
  return in_type<function>(x, y, rowvar, ddof, frequencies, weights, {});
}

const Rows numerics_rows = {
    {"ndimage.correlate", ndimage::correlate, "x, weights, edges, origins, axes"},
    {"ndimage.convolve", ndimage::convolve, "x, weights, edges, origins, axes"},
    {"ndimage.correlate1d", ndimage::correlate1d, "x, weights, axis, edges, origin"},
    {"ndimage.convolve1d", ndimage::convolve1d, "x, weights, axis, edges, origin"},
    {"ndimage.gaussian_filter", ndimage::gaussian_filter, "x, sigmas, edges, orders, truncate, radii, axes"},
    {"ndimage.uniform_filter", ndimage::uniform_filter, "x, sizes, edges, origins, axes"},
    {"ndimage.sobel", ndimage::sobel, "x, axis, edges"},
    {"ndimage.prewitt", ndimage::prewitt, "x, axis, edges"},
    {"ndimage.laplace", ndimage::laplace, "x, edges, axes"},
    {"average",
     [](const Array& x, const Axes& axes, MaybeArray weights, bool keepdims) {
       const auto [mean, weight] = average(x, axes, weights, keepdims);
       return std::pair(mean, weight);
     },
     "x, axes, weights, keepdims -> mean, weight"},
    {"cov", with_covariance_options<cov>, "x, y, rowvar, ddof, frequencies, weights"},
    {"corrcoef", with_covariance_options<corrcoef>, "x, y, rowvar, ddof, frequencies, weights"},
    {"cov_as", in_type<cov>, "x, y, rowvar, ddof, frequencies, weights, type"},
    {"corrcoef_as", in_type<corrcoef>, "x, y, rowvar, ddof, frequencies, weights, type"},
    {"interp", interp, "x, xp, fp, left, right, period"},
    {"polyval", polyval, "p, x"},
    {"polyder", polyder, "p, order"},
    {"polyint", polyint, "p, order, constants"},
    {"polyfit", polyfit, "x, y, degree, rcond, weights"},
};

}  // namespace
}  // namespace treadle::table
