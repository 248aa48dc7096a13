#include "treadle/ops/special.hpp"

#include "ops/elementwise/ufunc.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::special {
namespace {

Array widened(const Array& x) { return is_float(x.dtype().part) ? astype(x, ops::working_type(x.dtype())) : x; }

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
TREADLE_SPECIAL(factorial, select(x < 0, 0, treadle::gamma(x + 1)))
#undef TREADLE_SPECIAL

}  // namespace treadle::special
