#include "treadle/ops/special.hpp"

#include "ops/elementwise/ufunc.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::special {
namespace {

/// SciPy's choice, which gives even f16 the range of f64. The ufunc takes integers there.
Array widened(const Array& x) {
  if (x.dtype() == float16) return astype(x, x.place().default_float());
  return x.dtype() == bfloat16 ? astype(x, float32) : x;
}

}  // namespace

#define TREADLE_SPECIAL(name, body)                                                                    \
  Array name(const Array& x) {                                                                         \
    static const ops::Ufunc ufunc(#name, ops::Takes::DefaultFloats, [](ops::Real x) { return body; }); \
    return ufunc(widened(x));                                                                          \
  }
TREADLE_SPECIAL(erf, treadle::erf(x))
TREADLE_SPECIAL(erfc, treadle::erfc(x))
TREADLE_SPECIAL(erfinv, treadle::erfinv(x))
TREADLE_SPECIAL(gamma, treadle::gamma(x))
TREADLE_SPECIAL(gammaln, select(isinf(x), x, lgamma(x)))
#undef TREADLE_SPECIAL

// f32 holds none from 35! on, and would round x + 1.
Array factorial(const Array& x) {
  static const ops::Ufunc ufunc("factorial", ops::Takes::DefaultFloats,
                                [](ops::Real x) { return select(x < 0, 0, treadle::gamma(x + 1)); });
  return ufunc(astype(x, {x.place().default_float().part, x.dtype().is_complex}));
}

}  // namespace treadle::special
