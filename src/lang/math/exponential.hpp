#pragma once

#include "lang/math/support.hpp"

namespace treadle::lang {

/// significand * 2^exponent, which may lie far outside the format.
struct Scaled {
  Value<> significand;
  Value<> exponent;  ///< As NearestInteger::bits.

  /// Rounds it to the format, a subnormal, 0 and infinity included.
  Value<> rounded(const FloatFormat& format) const;
  /// 2^(exponent + offset), which must be an ordinary number.
  Value<> scale(const FloatFormat& format, int offset = 0) const {
    return format.power_of_two(exponent + (format.bias + offset));
  }
};

/// Far enough out that every exponential has overflowed or vanished, and near enough for Scaled::rounded().
inline double exponent_limit(const FloatFormat& format) { return 1.25 * format.bias; }

/// e^x, for `x` within exponent_limit() of 0.
Scaled natural_power(const FloatFormat& format, const Value<>& x);

}  // namespace treadle::lang
