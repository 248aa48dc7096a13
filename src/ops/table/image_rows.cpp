// The table's rows for ndimage, other than its weighted sums.
#include "ops/signal/coefficients.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/ndimage.hpp"

namespace treadle::table {
namespace {

using AnyImage = const std::optional<Array>&;
using Modes = const std::vector<std::string>&;

template <auto filter>
Array with_structure(const Array& x, const std::optional<Shape>& size, AnyImage footprint, AnyImage structure,
                     Modes mode, double cval, const Shape& origin, const Axes& axes) {
  return filter(x, {size, footprint, structure, {mode, cval}, origin, axes});
}

template <auto filter, class... Rank>
struct Flat {
  static Array call(const Array& x, Rank... rank, const std::optional<Shape>& size, AnyImage footprint, Modes mode,
                    double cval, const Shape& origin, const Axes& axes) {
    return filter(x, rank..., {size, footprint, {}, {mode, cval}, origin, axes});
  }
};

template <auto filter>
Array along_line(const Array& x, std::int64_t size, std::int64_t axis, const std::string& mode, double cval,
                 std::int64_t origin) {
  return filter(x, {Shape{size}, {}, {}, {{mode}, cval}, {origin}, axis});
}

#define TREADLE_EDGES "*, mode='reflect', cval=0.0, origin=0"
#define TREADLE_FLAT "size=None, footprint=None, " TREADLE_EDGES ", axes=None"
#define TREADLE_GREY "input, size=None, footprint=None, structure=None, " TREADLE_EDGES ", axes=None"

const Rows rank_rows = {
    {"ndimage.minimum_filter", Flat<ndimage::minimum_filter>::call, "input, " TREADLE_FLAT,
     "The least item of a box, or of a footprint's true places, around each item."},
    {"ndimage.maximum_filter", Flat<ndimage::maximum_filter>::call, "input, " TREADLE_FLAT, "The greatest such item."},
    {"ndimage.minimum_filter1d", along_line<ndimage::minimum_filter>, "input, size, axis=-1, " TREADLE_EDGES,
     "minimum_filter() along one axis."},
    {"ndimage.maximum_filter1d", along_line<ndimage::maximum_filter>, "input, size, axis=-1, " TREADLE_EDGES,
     "maximum_filter() along one axis."},
    {"ndimage.median_filter", Flat<ndimage::median_filter>::call, "input, " TREADLE_FLAT,
     "The middle one of each item's neighbours, or the greater of two."},
    {"ndimage.rank_filter", Flat<ndimage::rank_filter, std::int64_t>::call, "input, rank, " TREADLE_FLAT,
     "The neighbour of that rank, counted from the greatest if negative. NaN is greatest."},
    {"ndimage.percentile_filter", Flat<ndimage::percentile_filter, double>::call, "input, percentile, " TREADLE_FLAT,
     "The neighbour that has that percentage of the neighbours below it."},
    {"ndimage.grey_erosion", with_structure<ndimage::grey_erosion>, TREADLE_GREY,
     "The least of each item's neighbours, less their heights in `structure`."},
    {"ndimage.grey_dilation", with_structure<ndimage::grey_dilation>, TREADLE_GREY,
     "The greatest of each item's neighbours plus their heights, with the footprint and the structure reflected."},
    {"ndimage.grey_opening", with_structure<ndimage::grey_opening>, TREADLE_GREY, "The dilation of the erosion."},
    {"ndimage.grey_closing", with_structure<ndimage::grey_closing>, TREADLE_GREY, "The erosion of the dilation."},
    {"ndimage.morphological_gradient", with_structure<ndimage::morphological_gradient>, TREADLE_GREY,
     "The dilation less the erosion."},
    {"ndimage.morphological_laplace", with_structure<ndimage::morphological_laplace>, TREADLE_GREY,
     "The dilation plus the erosion, less twice the image."},
    {"ndimage.white_tophat", with_structure<ndimage::white_tophat>, TREADLE_GREY, "The image less its opening."},
    {"ndimage.black_tophat", with_structure<ndimage::black_tophat>, TREADLE_GREY, "The closing less the image."},
};

// SciPy's brute_force only chooses between two ways to one result.
template <auto operation>
Array binary(const Array& x, AnyImage structure, std::int64_t iterations, AnyImage mask, bool border,
             const Shape& origin, bool /*brute_force*/, const Axes& axes) {
  return operation(x, {structure, iterations, mask, border, origin, axes});
}

#define TREADLE_BINARY_OPTIONS "border_value: int=0, origin=0, brute_force=False, axes=None"

const Rows morphology_rows = {
    {"ndimage.generate_binary_structure", ndimage::generate_binary_structure, "rank, connectivity",
     "The box of side 3 whose true items differ from its middle along at most `connectivity` axes."},
    {"ndimage.binary_erosion", binary<ndimage::binary_erosion>,
     "input, structure=None, iterations=1, mask=None, *, " TREADLE_BINARY_OPTIONS,
     "Whether the structure lies on true items alone. With iterations below 1 it repeats until nothing changes. Only "
     "the mask's true items may change."},
    {"ndimage.binary_dilation", binary<ndimage::binary_dilation>,
     "input, structure=None, iterations=1, mask=None, *, " TREADLE_BINARY_OPTIONS,
     "Whether the reflected structure touches a true item."},
    {"ndimage.binary_opening", binary<ndimage::binary_opening>,
     "input, structure=None, iterations=1, *, mask=None, " TREADLE_BINARY_OPTIONS, "The dilation of the erosion."},
    {"ndimage.binary_closing", binary<ndimage::binary_closing>,
     "input, structure=None, iterations=1, *, mask=None, " TREADLE_BINARY_OPTIONS, "The erosion of the dilation."},
    {"ndimage.binary_propagation",
     [](const Array& x, AnyImage structure, AnyImage mask, bool border, const Shape& origin, const Axes& axes) {
       return ndimage::binary_dilation(x, {structure, 0, mask, border, origin, axes});
     },
     "input, structure=None, mask=None, *, border_value: int=0, origin=0, axes=None",
     "Dilates within the mask until nothing changes."},
    {"ndimage.binary_fill_holes", ndimage::binary_fill_holes, "input, structure=None, *, origin=0, axes=None",
     "Sets the items that the background does not reach from the edges."},
    {"ndimage.binary_hit_or_miss", ndimage::binary_hit_or_miss,
     "input, structure1=None, structure2=None, *, origin1=0, origin2=None, axes=None",
     "Where structure1 lies on true items, and structure2 on false ones."},
    {"ndimage.label", ndimage::label, "x, structure -> labels, count"},
    {"ndimage.distance_transform_edt", ndimage::distance_transform_edt, "x, spacings -> distances, indices"},
};

template <auto measure>
Array by_label(const Array& x, AnyImage labels, AnyImage index) {
  return measure(x, {labels, index});
}

#define TREADLE_REGIONS "input, labels=None, index=None"

const Rows measurement_rows = {
    {"ndimage.sum_labels", by_label<ndimage::sum_labels>, TREADLE_REGIONS,
     "The sum of the items that have each label of `index`. With no index, it is of all whose label is above 0."},
    {"ndimage.mean", by_label<ndimage::mean>, TREADLE_REGIONS, "The mean of each label's items."},
    {"ndimage.variance", by_label<ndimage::variance>, TREADLE_REGIONS, "The variance of each label's items."},
    {"ndimage.standard_deviation", by_label<ndimage::standard_deviation>, TREADLE_REGIONS, "The root of variance()."},
    {"ndimage.minimum", by_label<ndimage::minimum>, TREADLE_REGIONS, "The least of each label's items."},
    {"ndimage.maximum", by_label<ndimage::maximum>, TREADLE_REGIONS, "The greatest of each label's items."},
    {"ndimage.median", by_label<ndimage::median>, TREADLE_REGIONS, "The median of each label's items."},
    {"ndimage.minimum_position", by_label<ndimage::minimum_position>, "x, labels, index"},
    {"ndimage.maximum_position", by_label<ndimage::maximum_position>, "x, labels, index"},
    {"ndimage.center_of_mass", by_label<ndimage::center_of_mass>, "x, labels, index"},
    {"ndimage.bounding_boxes", ndimage::bounding_boxes, "labels, count"},
};

/// A script's shifts and offsets are often arrays.
std::vector<double> real_numbers(const Array& given) {
  if (given.ndim() > 1 || given.dtype().is_complex) throw TypeError("expected one real number, or one for each axis");
  return ops::doubles_on_host(given);
}

#define TREADLE_SAMPLING "*, order=3, mode='constant', cval=0.0, prefilter=True"

const Rows interpolation_rows = {
    {"ndimage.map_coordinates",
     [](const Array& x, const Array& coordinates, std::int64_t order, std::string_view mode, double cval,
        bool prefilter) { return ndimage::map_coordinates(x, coordinates, {order, mode, cval, prefilter}); },
     "input, coordinates, " TREADLE_SAMPLING,
     "The spline through the image at some points. The first axis of the coordinates is the image's axes."},
    {"ndimage.affine_transform",
     [](const Array& x, const Array& matrix, const Array& offset, const std::optional<Shape>& shape, std::int64_t order,
        std::string_view mode, double cval, bool prefilter) {
       return ndimage::affine_transform(x, matrix, real_numbers(offset), shape, {order, mode, cval, prefilter});
     },
     "input, matrix, offset=0.0, output_shape=None, " TREADLE_SAMPLING,
     "The image at matrix @ coordinates + offset. The matrix may also be a diagonal, or homogeneous."},
    {"ndimage.shift",
     [](const Array& x, const Array& shift, std::int64_t order, std::string_view mode, double cval, bool prefilter) {
       return ndimage::shift(x, real_numbers(shift), {order, mode, cval, prefilter});
     },
     "input, shift, " TREADLE_SAMPLING, "The image moved by any distance along each axis."},
    {"ndimage.zoom",
     [](const Array& x, const Array& zoom, std::int64_t order, std::string_view mode, double cval, bool prefilter,
        bool grid_mode) { return ndimage::zoom(x, real_numbers(zoom), {order, mode, cval, prefilter}, grid_mode); },
     "input, zoom, " TREADLE_SAMPLING ", grid_mode=False",
     "The image resized by a factor along each axis. The outermost centres stay at the ends, or with grid_mode the "
     "outermost edges."},
    {"ndimage.rotate",
     [](const Array& x, double angle, const Shape& axes, bool reshape, std::int64_t order, std::string_view mode,
        double cval,
        bool prefilter) { return ndimage::rotate(x, angle, axes, reshape, {order, mode, cval, prefilter}); },
     "input, angle, axes=(1, 0), reshape=True, " TREADLE_SAMPLING,
     "The image turned by some degrees in the plane of two axes. `reshape` makes room for its corners."},
    {"ndimage.spline_filter",
     [](const Array& x, std::int64_t order, std::string_view mode) { return ndimage::spline_filter(x, order, mode); },
     "input, order=3, *, mode='mirror'",
     "The coefficients of the spline through the items, for use with prefilter=False."},
    {"ndimage.spline_filter1d",
     [](const Array& x, std::int64_t order, std::int64_t axis, std::string_view mode) {
       return ndimage::spline_filter(x, order, mode, axis);
     },
     "input, order=3, axis=-1, *, mode='mirror'", "spline_filter() along one axis."},
};

#undef TREADLE_EDGES
#undef TREADLE_FLAT
#undef TREADLE_GREY
#undef TREADLE_BINARY_OPTIONS
#undef TREADLE_REGIONS
#undef TREADLE_SAMPLING

}  // namespace
}  // namespace treadle::table
