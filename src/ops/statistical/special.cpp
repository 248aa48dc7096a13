#include "treadle/ops/special.hpp"

#include <numbers>

#include "algorithms/special/functions.hpp"
#include "base/text.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/views.hpp"

namespace treadle::special {
namespace {

/// SciPy's choice, which gives even f16 the range of f64. The ufunc takes integers there.
Array widened(const Array& x) {
  if (x.dtype() == float16) return astype(x, x.place().default_float());
  return x.dtype() == bfloat16 || is_float8(x.dtype().part) ? astype(x, float32) : x;
}

Value<> odd_in(Real x, Real at_size) { return select(signbit(x), -at_size, at_size); }

/// The items in the type of the arithmetic, less their greatest along the axes unless that is infinite; and that shift.
std::pair<Array, Array> shifted_down(std::string_view caller, const Array& x, const Axes& axes) {
  if (x.dtype().is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", x.dtype().name()));
  const Array items = astype(x, ops::working_type(ops::averaged_type(x)));
  const Array greatest = max(items, axes, true);
  const Array shift = where(isfinite(greatest), greatest, 0);
  return {items - shift, shift};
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
TREADLE_SPECIAL(digamma, digamma_of(x))
TREADLE_SPECIAL(erfcinv, erfcinv_of(x))
TREADLE_SPECIAL(ndtr, 0.5 * treadle::erfc(x * -(std::numbers::sqrt2 / 2)))
TREADLE_SPECIAL(ndtri, 0 - std::numbers::sqrt2 * erfcinv_of(2 * x))
TREADLE_SPECIAL(expit, select(x < 0, exp(-abs(x)), 1) / (1 + exp(-abs(x))))
TREADLE_SPECIAL(logit, select(x > 0.25 && x < 0.75, 2 * atanh(2 * x - 1), log(x / (1 - x))))
TREADLE_SPECIAL(j0, bessel_j(0, abs(x)))
TREADLE_SPECIAL(j1, odd_in(x, bessel_j(1, abs(x))))
TREADLE_SPECIAL(y0, bessel_y(0, x))
TREADLE_SPECIAL(y1, bessel_y(1, x))
TREADLE_SPECIAL(i0, bessel_i(0, abs(x)))
TREADLE_SPECIAL(i1, odd_in(x, bessel_i(1, abs(x))))
TREADLE_SPECIAL(i0e, damped_bessel_i(0, abs(x)))
TREADLE_SPECIAL(i1e, odd_in(x, damped_bessel_i(1, abs(x))))
TREADLE_SPECIAL(k0, bessel_k(0, x))
TREADLE_SPECIAL(k1, bessel_k(1, x))
#undef TREADLE_SPECIAL

#define TREADLE_SPECIAL(name, body)                                                                                 \
  Array name(const Array& a, const Array& b) {                                                                      \
    static const ops::Ufunc ufunc(#name, ops::Takes::DefaultFloats, [](ops::Real a, ops::Real b) { return body; }); \
    return ufunc(widened(a), widened(b));                                                                           \
  }
TREADLE_SPECIAL(beta, beta_of(a, b))
TREADLE_SPECIAL(betaln, log_beta_of(a, b))
TREADLE_SPECIAL(gammainc, incomplete_gamma(a, b, false))
TREADLE_SPECIAL(gammaincc, incomplete_gamma(a, b, true))
TREADLE_SPECIAL(xlogy, select(a == 0 && !isnan(b), 0, a* log(b)))
TREADLE_SPECIAL(xlog1py, select(a == 0 && !isnan(b), 0, a* log1p(b)))
#undef TREADLE_SPECIAL

Array logsumexp(const Array& x, const Axes& axes, const std::optional<Array>& weights, bool keepdims) {
  // An item with no weight counts for nothing, even if it is infinite.
  const Array items = weights ? where(*weights == 0, -infinite, astype(x, result_type(x, *weights))) : x;
  const ItemType type = ops::averaged_type(items);
  if (items.size() == 0) return log(sum(items, axes, keepdims, type));
  const auto [shifted, shift] = shifted_down("logsumexp", items, axes);
  const Array total = sum(weights ? astype(*weights, shift.dtype()) * exp(shifted) : exp(shifted), axes, keepdims);
  return astype(log(total) + reshape(shift, total.shape()), type);
}

Array softmax(const Array& x, const Axes& axes) {
  const Array shifted = shifted_down("softmax", x, axes).first;
  const Array total = sum(exp(shifted), axes, true);
  return astype(exp(shifted) / where(isinf(total), undefined, total), ops::averaged_type(x));
}

Array log_softmax(const Array& x, const Axes& axes) {
  const Array shifted = shifted_down("log_softmax", x, axes).first;
  return astype(shifted - log(sum(exp(shifted), axes, true)), ops::averaged_type(x));
}

// f32 holds none from 35! on, and would round x + 1.
Array factorial(const Array& x) {
  static const ops::Ufunc ufunc("factorial", ops::Takes::DefaultFloats,
                                [](ops::Real x) { return select(x < 0, 0, treadle::gamma(x + 1)); });
  return ufunc(astype(x, {x.place().default_float().part, x.dtype().is_complex}));
}

}  // namespace treadle::special
