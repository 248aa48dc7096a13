// The table's rows for image filters, special functions, statistics and polynomials.
#include "ops/table/row.hpp"
#include "treadle/ops/ndimage.hpp"
#include "treadle/ops/polynomials.hpp"
#include "treadle/ops/special.hpp"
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
Array with_covariance_options(const Array& x, MaybeArray y, bool rowvar, double ddof, MaybeArray frequencies,
                              MaybeArray weights) {
  return function(x, {y, rowvar, ddof, frequencies, weights});
}

const Rows numerics_rows = {
    {"ndimage.correlate", ndimage::correlate},
    {"ndimage.convolve", ndimage::convolve},
    {"ndimage.gaussian_filter", ndimage::gaussian_filter},
    {"ndimage.uniform_filter", ndimage::uniform_filter},
    {"ndimage.sobel", ndimage::sobel},
    {"ndimage.prewitt", ndimage::prewitt},
    {"ndimage.laplace", ndimage::laplace},
    {"special.erf", special::erf},
    {"special.erfc", special::erfc},
    {"special.erfinv", special::erfinv},
    {"special.gamma", special::gamma},
    {"special.gammaln", special::gammaln},
    {"special.factorial", special::factorial},
    {"average",
     [](const Array& x, const Axes& axes, MaybeArray weights, bool keepdims) {
       const auto [mean, weight] = average(x, axes, weights, keepdims);
       return std::pair(mean, weight);
     }},
    {"cov", with_covariance_options<cov>},
    {"corrcoef", with_covariance_options<corrcoef>},
    {"interp", interp},
    {"polyval", polyval},
    {"polyder", polyder},
    {"polyint", polyint},
    {"polyfit", polyfit},
};

}  // namespace
}  // namespace treadle::table
