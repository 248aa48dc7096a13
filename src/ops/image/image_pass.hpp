// One pass of an image filter, in the arithmetic that suits the image's type. The Filter gives the axes and the
// boundary, and whether zeros are skipped.
#pragma once

#include "treadle/algorithms/image/filter.hpp"
#include "treadle/array/array.hpp"

namespace treadle::ops {

/// The weighted sums, in the image's type, or a complex one for complex weights. f16 goes from pass to pass as f32, and
/// bools as uint8, as in SciPy.
Array filter_image(const char* caller, const Array& x, const Array& weights, const image::Filter& filter);
Array filter_image(const char* caller, const Array& x, const std::vector<double>& weights, const image::Filter& filter);

/// The same for weights along one axis, divided by their `total`. If none is negative, no partial sum overflows.
Array average_image(const char* caller, const Array& x, const std::vector<double>& weights, double total,
                    const image::Filter& filter);

/// What the last pass over `x` gave, in the type of `x` unless it is complex.
Array like_image(const Array& filtered, const Array& x);

}  // namespace treadle::ops
