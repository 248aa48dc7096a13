// Errors in units of the last place, against a reference in long double.
#pragma once

#include <cmath>
#include <limits>

#include "support/devices.hpp"

namespace ulp {

using Exact = long double;
inline constexpr double wrong = std::numeric_limits<double>::infinity();

/// The last place of a T of this size.
template <class T>
Exact unit(Exact size) {
  using Limits = std::numeric_limits<T>;
  return std::ldexp(1.0L, std::max(std::ilogb(size) + 1, Limits::min_exponent) - Limits::digits);
}

/// A wrong NaN, infinity or sign is infinitely far.
template <class T>
double error(T actual, Exact exact) {
  if (std::isnan(exact) || std::isnan(actual)) return std::isnan(exact) == std::isnan(actual) ? 0 : wrong;
  if (std::signbit(exact) != std::signbit(actual)) return wrong;
  if (std::isinf(static_cast<T>(exact)) || exact == 0) return actual == static_cast<T>(exact) ? 0 : wrong;
  return static_cast<double>(std::abs(actual - exact) / unit<T>(exact));
}

using support::may_flush;

template <class T>
T flushed(T x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(T{0}, x) : x;
}

}  // namespace ulp
