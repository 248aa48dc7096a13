#pragma once

#include "treadle/ops/ndimage.hpp"

namespace treadle::ndimage {

/// The image at points whose coordinates, one array of floats for each axis, have one shape. It is interpolated along
/// `axes`, and the other coordinates are whole and in range.
Array sampled(const char* caller, const Array& x, std::vector<Array> points, const Sampling& sampling,
              const Axes& axes = {});

}  // namespace treadle::ndimage
