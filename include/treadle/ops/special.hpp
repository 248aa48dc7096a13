// SciPy's special functions of real numbers. They give f32 for floats of up to 32 bits, and else the default float.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::special {

Array erf(const Array& x);
Array erfc(const Array& x);
Array erfinv(const Array& x);
Array gamma(const Array& x);
/// ln |gamma(x)|
Array gammaln(const Array& x);
/// gamma(x + 1), and 0 below 0.
Array factorial(const Array& x);

}  // namespace treadle::special
