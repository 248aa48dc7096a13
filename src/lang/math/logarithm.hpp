#pragma once

#include "lang/math/support.hpp"

namespace treadle::lang {

/// Exactly (1 + excess) * 2^exponent, with 1 + excess within a factor of sqrt(2) from 1.
struct NearOne {
  Value<> excess;
  Value<std::int32_t> exponent;
};

NearOne reduce_to_near_one(const FloatFormat& format, const Value<>& magnitude);

/// ln((1 + x) * 2^doublings), for a finite `x` above -1.
Value<> log_of_one_plus(const FloatFormat& format, const Value<>& x, const Operand& doublings = 0);

/// ln(x) for an x that is positive, finite and not subnormal. Its last bit or two are left to the driver, since on
/// WebGPU each opaque() costs an instruction.
Value<> log_of_normal(const FloatFormat& format, const Value<>& x);

}  // namespace treadle::lang
