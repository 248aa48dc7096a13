// Logarithms and exponentials with about ten more bits than their format, for functions that feed one to the other.
// Products are made exact by splitting their factors, since a device's multiply_add may round twice.
#pragma once

#include "lang/math/exponential.hpp"

namespace treadle::lang {

/// The number high + low, where `low` is a small part of it.
struct Extended {
  Value<> high;
  Value<> low;
};

/// `x` with a `high` of half the format's digits, so that the product of two such is exact.
Extended split_digits(const FloatFormat& format, const Value<>& x);

/// `b.high` has half the format's digits at most.
Extended extended_product(const FloatFormat& format, const Value<>& a, const Extended& b);

/// The natural logarithm of an ordinary or subnormal number. Its `high` has half the format's digits.
Extended extended_log(const FloatFormat& format, const Value<>& magnitude);

/// For `x` within exponent_limit() of 0.
Scaled extended_exp(const FloatFormat& format, const Extended& x);

}  // namespace treadle::lang
