// The complex functions that the kernel language lacks. Their cuts and special cases are those of C's Annex G.
#pragma once

#include "ops/elementwise/ufunc.hpp"

namespace treadle::ops {

Complex<> complex_asin(Pair z);
Complex<> complex_acos(Pair z);
Complex<> complex_atan(Pair z);
Complex<> complex_asinh(Pair z);
Complex<> complex_acosh(Pair z);
Complex<> complex_atanh(Pair z);
Complex<> complex_expm1(Pair z);
Complex<> complex_log1p(Pair z);

}  // namespace treadle::ops
