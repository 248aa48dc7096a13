// The operators that Python and NumPy have and C++ lacks, for operands of one type.
#pragma once

#include "treadle/lang/value.hpp"

namespace treadle::lang {

/// a // b, which rounds down.
Value<> floored_quotient(const Value<>& a, const Value<>& b);
/// a % b, which has the sign of b.
Value<> floored_remainder(const Value<>& a, const Value<>& b);

/// base ** exponent of integers, which wraps. A negative exponent fails the launch.
Value<> integer_power(const Value<>& base, const Value<>& exponent);
/// x ** power by repeated products, each of which rounds. A negative power is for floats.
Value<> unrolled_power(const Value<>& x, int power);

}  // namespace treadle::lang
