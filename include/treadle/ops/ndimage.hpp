// SciPy's filters of n-dimensional images. A result has its input's type. Integers and bools are filtered in f64, in
// SciPy's order, and truncated after each pass, which gives its results on every device.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle::ndimage {

/// What lies past the edges.
struct Edges {
  /// "reflect", "mirror", "nearest", "wrap" or "constant": one for all axes, or in a separable filter one for each.
  std::vector<std::string> modes = {"reflect"};
  double constant = 0;  ///< For the mode "constant".
};

// A list of parameters has one for each of the axes, or one for all. An origin above 0 moves the weights back.

/// The weighted sum of the items around each. A weight of 0 leaves its item out, even a NaN.
Array correlate(const Array& x, const Array& weights, const Edges& edges = {}, const Shape& origins = {0},
                const Axes& axes = {});
/// The same, with the weights reversed along each axis.
Array convolve(const Array& x, const Array& weights, const Edges& edges = {}, const Shape& origins = {0},
               const Axes& axes = {});

/// The same along one axis. As in SciPy, a weight of 0 here still multiplies its item.
Array correlate1d(const Array& x, const Array& weights, std::int64_t axis = -1, const Edges& edges = {},
                  std::int64_t origin = 0);
Array convolve1d(const Array& x, const Array& weights, std::int64_t axis = -1, const Edges& edges = {},
                 std::int64_t origin = 0);

/// An order above 0 gives that derivative. Without radii, the weights reach `truncate` deviations.
Array gaussian_filter(const Array& x, const std::vector<double>& sigmas, const Edges& edges = {},
                      const Shape& orders = {0}, double truncate = 4, const std::optional<Shape>& radii = {},
                      const Axes& axes = {});
/// The mean over a box of those sizes.
Array uniform_filter(const Array& x, const Shape& sizes = {3}, const Edges& edges = {}, const Shape& origins = {0},
                     const Axes& axes = {});

/// The derivative along an axis, smoothed along the others.
Array sobel(const Array& x, std::int64_t axis = -1, const Edges& edges = {});
Array prewitt(const Array& x, std::int64_t axis = -1, const Edges& edges = {});
/// The sum over the axes of second differences, with the weights 1, -2, 1.
Array laplace(const Array& x, const Edges& edges = {}, const Axes& axes = {});

}  // namespace treadle::ndimage
