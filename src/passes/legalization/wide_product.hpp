#pragma once

#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle::passes {

/// The upper half of the product of two unsigned values, from four products of their halves.
inline Value<> upper_product(const Value<>& a, const Value<>& b) {
  const unsigned half = bits_of(a.type()) / 2;
  const auto low = [&](const Value<>& value) { return value & low_bits(half); };
  const Value<> first_cross = (a >> half) * low(b) + ((low(a) * low(b)) >> half);
  const Value<> second_cross = low(a) * (b >> half) + low(first_cross);
  return (a >> half) * (b >> half) + (first_cross >> half) + (second_cross >> half);
}

}  // namespace treadle::passes
