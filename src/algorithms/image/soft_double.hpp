// IEEE 754 double arithmetic on the bits in a u64, for devices without f64. It rounds to nearest, ties to even, and
// takes subnormals as 0.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::image::soft_double {

Value<> from_integer(const Value<>& integer);
/// To i64 or u64, as cast() does: it truncates and saturates, and NaN gives 0.
Value<> to_integer(const Value<>& x, DType type);

Value<> negate(const Value<>& x);
Value<> add(const Value<>& a, const Value<>& b);
Value<> multiply(const Value<>& a, const Value<>& b);
/// The divisor is a normal number.
Value<> divide(const Value<>& a, const Value<>& divisor);

}  // namespace treadle::image::soft_double
