// SciPy's special functions of real numbers. They give f32 for f32 and bf16, and else the default float.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::special {

/// The error function.
Array erf(const Array& x);
/// 1 - erf(x), with its digits kept where that is small.
Array erfc(const Array& x);
/// The inverse of erf, on [-1, 1].
Array erfinv(const Array& x);
/// (x - 1)! at whole numbers.
Array gamma(const Array& x);
/// ln |gamma(x)|
Array gammaln(const Array& x);
/// gamma(x + 1), and 0 below 0, always in the default float.
Array factorial(const Array& x);

}  // namespace treadle::special
