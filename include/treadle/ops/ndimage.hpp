// SciPy's functions of n-dimensional images. A filter's result has its input's type. Weighted sums of integers and
// bools are made in f64, in SciPy's order, and truncated after each pass, which gives its results on every device.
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

/// The neighbours of each item, for the rank filters and grey morphology. Its arrays are read on the host.
struct Footprint {
  std::optional<Shape> sizes{};  ///< Of a box. Either array overrides it.
  std::optional<Array> mask{};   ///< Which items of a box count.
  /// SciPy's `structure`: what erosion takes from each neighbour, and dilation adds. Integer results saturate.
  std::optional<Array> heights{};
  Edges edges{};
  Shape origins = {0};
  Axes axes{};  ///< They ascend, except for the extremes of a box.
};

/// The least or greatest neighbour. NaN spreads. For a box, the cost does not grow with its size.
Array minimum_filter(const Array& x, const Footprint& footprint);
Array maximum_filter(const Array& x, const Footprint& footprint);
/// The neighbour with that rank, counted from the greatest if negative. NaN is greatest.
Array rank_filter(const Array& x, std::int64_t rank, const Footprint& footprint);
Array percentile_filter(const Array& x, double percentile, const Footprint& footprint);
/// Of an even number, the greater of the middle two.
inline Array median_filter(const Array& x, const Footprint& footprint) { return percentile_filter(x, 50, footprint); }

Array grey_erosion(const Array& x, const Footprint& footprint);
/// The maximum over the reflected footprint.
Array grey_dilation(const Array& x, const Footprint& footprint);
Array grey_opening(const Array& x, const Footprint& footprint);
Array grey_closing(const Array& x, const Footprint& footprint);
/// The dilation less the erosion; and their sum less twice the image.
Array morphological_gradient(const Array& x, const Footprint& footprint);
Array morphological_laplace(const Array& x, const Footprint& footprint);
/// The image less its opening; and its closing less the image.
Array white_tophat(const Array& x, const Footprint& footprint);
Array black_tophat(const Array& x, const Footprint& footprint);

/// The box of side 3 whose items differ from its middle along at most `connectivity` axes.
Array generate_binary_structure(std::int64_t ndim, std::int64_t connectivity);

/// The options of binary morphology, in which any item but 0 is true.
struct Structuring {
  std::optional<Array> structure{};  ///< It is read on the host. By default its connectivity is 1.
  /// Below 1, until nothing changes. That, or a number over 64, waits for the device after every 16.
  std::int64_t iterations = 1;
  std::optional<Array> mask{};  ///< Only its true items may change.
  bool border = false;          ///< What lies past the edges.
  Shape origins = {0};
  Axes axes{};  ///< They ascend.
};

Array binary_erosion(const Array& x, const Structuring& options = {});
/// Until nothing changes, a symmetric structure of side 3 that holds its middle takes a label() and does not wait.
Array binary_dilation(const Array& x, const Structuring& options = {});
Array binary_opening(const Array& x, const Structuring& options = {});
Array binary_closing(const Array& x, const Structuring& options = {});
/// Sets the items that the background does not reach from the edges.
Array binary_fill_holes(const Array& x, const std::optional<Array>& structure = {}, const Shape& origins = {0},
                        const Axes& axes = {});
/// Where `hits` lies on true items and `misses` on false ones. By default the misses are the rest of the hits' box.
Array binary_hit_or_miss(const Array& x, const std::optional<Array>& hits = {}, const std::optional<Array>& misses = {},
                         const Shape& hit_origins = {0}, const std::optional<Shape>& miss_origins = {},
                         const Axes& axes = {});

/// Numbers the connected regions of items that are not 0, from 1 and in the order of their first items, and gives
/// their number too. Both are int32. The structure is symmetric, and has the side 3.
std::pair<Array, Array> label(const Array& x, const std::optional<Array>& structure = {});

/// For each item, the distance to the nearest that is 0, and that one's coordinates as int32 along a new first axis.
/// Each costs nothing unless it is used.
std::pair<Array, Array> distance_transform_edt(const Array& x, const std::vector<double>& spacings = {1});

/// The items that are measured together. With no labels they are all, and with no index those whose label is above 0.
/// Otherwise each entry of the index is a label, and the results have its shape.
struct Regions {
  std::optional<Array> labels{};
  std::optional<Array> index{};
};

// For a label that no item has, sums, extremes and positions are 0, and the others NaN.
Array sum_labels(const Array& x, const Regions& regions = {});
Array mean(const Array& x, const Regions& regions = {});
Array variance(const Array& x, const Regions& regions = {});
Array standard_deviation(const Array& x, const Regions& regions = {});
Array minimum(const Array& x, const Regions& regions = {});
Array maximum(const Array& x, const Regions& regions = {});
Array median(const Array& x, const Regions& regions = {});
// These add a last axis of coordinates. Among equal extremes they take the first.
Array minimum_position(const Array& x, const Regions& regions = {});
Array maximum_position(const Array& x, const Regions& regions = {});
Array center_of_mass(const Array& x, const Regions& regions = {});

/// For each label from 1 to `count`, the first coordinate and the end of its items along each axis, in the shape
/// (count, ndim, 2). The end is 0 for a label that no item has.
Array bounding_boxes(const Array& labels, std::int64_t count);

/// How an image is read between its items and beyond them.
struct Sampling {
  std::int64_t order = 3;  ///< Of the spline, from 0 to 5.
  /// One of a filter's, or "grid-constant" or "grid-wrap". "constant" and "wrap" apply to the coordinates, and their
  /// "grid-" forms to the items.
  std::string_view mode = "constant";
  double constant = 0;
  bool prefilter = true;  ///< If not, the items are taken for the spline's coefficients.
};

// These round to the image's type. Integers saturate.

/// The image at some points. The first axis of `coordinates` has an entry for each of the image's.
Array map_coordinates(const Array& x, const Array& coordinates, const Sampling& sampling = {});
/// The image at matrix @ coordinates + offsets. The matrix is read on the host, and may be a diagonal or homogeneous.
Array affine_transform(const Array& x, const Array& matrix, const std::vector<double>& offsets = {0},
                       const std::optional<Shape>& shape = {}, const Sampling& sampling = {});
Array shift(const Array& x, const std::vector<double>& distances, const Sampling& sampling = {});
/// The first and last items' centres stay at the ends, or with `grid_mode` their outer edges do.
Array zoom(const Array& x, const std::vector<double>& factors, const Sampling& sampling = {}, bool grid_mode = false);
/// In the plane of two axes. `reshapes` makes room for the corners.
Array rotate(const Array& x, double degrees, const Shape& axes = {1, 0}, bool reshapes = true,
             const Sampling& sampling = {});
/// The coefficients of the spline through the items, in the default float.
Array spline_filter(const Array& x, std::int64_t order = 3, std::string_view mode = "mirror", const Axes& axes = {});

}  // namespace treadle::ndimage
