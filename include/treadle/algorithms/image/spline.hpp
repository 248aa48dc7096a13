#pragma once

#include "treadle/algorithms/image/filter.hpp"

namespace treadle::image {

/// A tensor product of cardinal B-splines, with a coefficient at each point of a row-major grid.
struct Spline {
  static constexpr unsigned highest_order = 5;

  struct Axis {
    std::uint64_t items = 1;
    unsigned order = 3;  ///< The degree: 0 for the nearest item, and 1 for a line.
  };

  std::vector<Axis> axes;
  Buffer<> coefficients;  ///< Of any type.
  Boundary boundary = Boundary::Constant;
  /// For Constant and Wrap. If set, the boundary adds coefficients beyond the ends, as in SciPy's "grid-" modes. If
  /// not, the spline ends at its first and last points, and the boundary applies to the coordinates.
  bool extends_grid = false;
  double constant = 0;  ///< Also the value at a coordinate that is NaN.
};

/// Gives the sink the spline's value at each point, as f32 or f64 by `type`. A point is an f32 or f64 for each axis.
void sample_spline(Stream& stream, const Spline& spline, const Source& points, DType type, const Sink& sink);

}  // namespace treadle::image
