// Coefficients on their way to the host and back. Those that came from the host are read without waiting for a device.
#pragma once

#include <complex>

#include "treadle/array/array.hpp"

namespace treadle::ops {

using Polynomial = std::vector<std::complex<double>>;

/// The items in row-major order. Of complex ones, the first gives the real parts.
std::vector<double> doubles_on_host(const Array& x);
Polynomial complex_on_host(const Array& x);

/// A vector of f32 or f64 at the place of `x`.
Array held_as(DType type, const std::vector<double>& numbers, const Array& x);
/// The same in the type of `x`, which may be complex.
Array held_like(const Polynomial& numbers, const Array& x);

}  // namespace treadle::ops
