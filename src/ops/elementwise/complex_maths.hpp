// The complex functions that the kernel language lacks, or has without all the special cases of C's Annex G.
#pragma once

#include "ops/elementwise/ufunc.hpp"

namespace treadle::ops {

Complex<> complex_exp(Pair z);
Complex<> complex_sin(Pair z);
Complex<> complex_cos(Pair z);
Complex<> complex_tan(Pair z);
Complex<> complex_sinh(Pair z);
Complex<> complex_cosh(Pair z);
Complex<> complex_tanh(Pair z);
Complex<> complex_asin(Pair z);
Complex<> complex_acos(Pair z);
Complex<> complex_atan(Pair z);
Complex<> complex_asinh(Pair z);
Complex<> complex_acosh(Pair z);
Complex<> complex_atanh(Pair z);
Complex<> complex_expm1(Pair z);
Complex<> complex_log1p(Pair z);

}  // namespace treadle::ops
