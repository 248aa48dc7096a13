// Special functions of f32 and f64 in the kernel language, beyond those of C's maths library.
#pragma once

#include <limits>

#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::special {

using Real = const Value<>&;

inline constexpr double infinite = std::numeric_limits<double>::infinity();
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The coefficients start with the constant.
inline Value<> polynomial(Real x, const std::vector<double>& coefficients) {
  Value<> sum = cast(coefficients.back(), x.type());
  for (std::size_t k = coefficients.size() - 1; k-- > 0;) sum = multiply_add(sum, x, coefficients[k]);
  return sum;
}

/// k ln(k / mean) + mean - k, without cancellation.
Value<> deviance(Real k, Real mean);
/// ln(mean^k exp(-mean) / gamma(k + 1)), without the cancellation of its terms when both are large.
Value<> log_poisson(Real k, Real mean);
Value<> digamma_of(Real x);
Value<> log_beta_of(Real a, Real b);
Value<> beta_of(Real a, Real b);
/// The regularized incomplete gamma function P, or Q = 1 - P.
Value<> incomplete_gamma(Real a, Real x, bool upper);
Value<> erfcinv_of(Real y);

// Bessel functions of order 0 or 1, for x >= 0.

Value<> bessel_j(int order, Real x);
Value<> bessel_y(int order, Real x);
Value<> bessel_i(int order, Real x);
/// exp(-x) I(x), which never overflows.
Value<> damped_bessel_i(int order, Real x);
Value<> bessel_k(int order, Real x);

}  // namespace treadle::special
