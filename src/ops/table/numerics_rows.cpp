// The table's rows for image filters, statistics and polynomials.
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/moving.hpp"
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
    {"interpolate",
     [](const Array& x, const Array& xp, const Array& fp, MaybeArray left, MaybeArray right,
        std::optional<double> period, std::string_view method,
        bool extrapolates) { return interpolate(x, xp, fp, {method, extrapolates, left, right, period}); },
     "x, xp, fp, left, right, period, method, extrapolate"},
    {"cumulative_trapezoid",
     [](const Array& y, MaybeArray x, const Array& dx, std::int64_t axis, std::optional<double> initial) {
       if (initial.value_or(0) != 0) throw ArgumentError("cumulative_trapezoid: initial is 0 or nothing");
       return cumulative_trapezoid(y, x, dx, axis, initial.has_value());
     },
     "y, x=None, dx=1.0, axis=-1, initial=None",
     "The running integral by the trapezoid rule, over the coordinates x or steps of dx. With initial=0 it starts with "
     "0."},
    {"mode", mode, "x, axis, keepdims -> mode, count"},
    {"polyval", polyval, "p, x"},
    {"polyder", polyder, "p, order"},
    {"polyint", polyint, "p, order, constants"},
    {"polyfit", polyfit, "x, y, degree, rcond, weights"},
};

template <auto statistic, class... More>
Array over_windows(const Array& x, std::int64_t length, std::int64_t axis, std::string_view mode, bool skips_nan,
                   std::optional<std::int64_t> least_count, More... more) {
  return statistic(x, {length, axis, mode, skips_nan, least_count}, more...);
}

constexpr const char* moving_names = "x, /, window, axis=-1, *, mode='valid', skip_nan=False, min_count=None";
constexpr const char* spread_names =
    "x, /, window, axis=-1, *, mode='valid', skip_nan=False, min_count=None, correction=0";

const Rows moving_rows = {
    {"moving_sum", over_windows<moving_sum>, moving_names,
     "The sum of each window along an axis.\n\nThe mode \"valid\" takes only whole windows. \"trailing\" and "
     "\"centered\" "
     "give a result for each item, and cut the window at the ends. A window with fewer than min_count items, not "
     "counting skipped NaN, gives NaN."},
    {"moving_mean", over_windows<moving_mean>, moving_names,
     "The mean of each window, with the options of moving_sum()."},
    {"moving_min", over_windows<moving_min>, moving_names,
     "The least item of each window, with the options of moving_sum()."},
    {"moving_max", over_windows<moving_max>, moving_names,
     "The greatest item of each window, with the options of moving_sum()."},
    {"moving_var", over_windows<moving_var, double>, spread_names,
     "The variance of each window, with the options of moving_sum()."},
    {"moving_std", over_windows<moving_std, double>, spread_names, "The root of moving_var()."},
    {"moving_median", over_windows<moving_median>, moving_names,
     "The median of each window, with the options of moving_sum()."},
};

}  // namespace
}  // namespace treadle::table
