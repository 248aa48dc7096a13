#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle {

/// What NumPy gives with `returned=True`.
struct Average {
  Array mean;
  Array weight;  ///< The sum of the weights behind each mean.
};

/// The weights have the shape of `x`, or of its axes. If they sum to 0, reading the mean throws ExecutionError.
Average average(const Array& x, const Axes& axes = {}, const std::optional<Array>& weights = {}, bool keepdims = false);

/// NumPy's, where `frequencies` is `fweights` and `weights` is `aweights`.
struct CovarianceOptions {
  /// Further variables.
  std::optional<Array> y{};
  /// Whether a row is a variable, and a column an observation.
  bool rowvar = true;
  /// Taken from the number of observations before dividing by it. 0 is NumPy's `bias`.
  double ddof = 1;
  /// How often each observation was made, and how much each counts.
  std::optional<Array> frequencies{};
  std::optional<Array> weights{};
  /// Of the result, and of the arithmetic unless that would have 16 bits. With none it is the default float.
  std::optional<ItemType> type{};
};

/// The covariance of each pair of variables.
Array cov(const Array& x, const CovarianceOptions& options = {});
/// The same, scaled by each variable's deviation and clipped to [-1, 1].
Array corrcoef(const Array& x, const CovarianceOptions& options = {});

/// The line through the points (xp, fp), with xp ascending, at each x. Outside them it is `left` and `right`, or the
/// end values, unless there is a period.
Array interp(const Array& x, const Array& xp, const Array& fp, const std::optional<Array>& left = {},
             const std::optional<Array>& right = {}, std::optional<double> period = {});

/// How interpolate() fills the gaps between its points, and what lies beyond them.
struct Interpolation {
  /// "linear", "previous", "next", or "nearest", which halfway takes the previous.
  std::string_view method = "linear";
  /// Continues the first and the last line. It excludes the next three, and other methods continue the end values.
  bool extrapolates = false;
  std::optional<Array> left{};
  std::optional<Array> right{};
  std::optional<double> period{};
};

/// interp(), with more options.
Array interpolate(const Array& x, const Array& xp, const Array& fp, const Interpolation& options);

/// The running integral by the trapezoid rule, over the coordinates `x` or else steps of `dx`. It has one item fewer
/// along the axis, unless it starts with a 0.
Array cumulative_trapezoid(const Array& y, const std::optional<Array>& x = {}, const Array& dx = 1.0,
                           std::int64_t axis = -1, bool starts_with_zero = false);

/// The most common item of each line, the least among ties, and its count as an int64. All NaNs are one value.
std::pair<Array, Array> mode(const Array& x, OptionalAxis axis = 0, bool keepdims = false);

}  // namespace treadle
