#include "passes/webgpu/correct_rounding.hpp"

#include "treadle/lang/math.hpp"

namespace treadle::passes {
namespace {

/// A refinement gives NaN or loses the sign where the estimate is infinite or zero, and there the estimate is exact.
Value<> refined_if_ordinary(const Value<>& refined, const Value<>& estimate) {
  const Value<> magnitude = bitcast<std::uint32_t>(refined) & 0x7fffffffU;
  return select(magnitude - 1 < Scalar::highest(DType::F32).bits - 1, refined, estimate);
}

}  // namespace

Value<> refine_quotient(const Value<>& a, const Value<>& b, const Value<>& estimate) {
  const Value<> residual = opaque(multiply_add(-estimate, b, a));
  return refined_if_ordinary(multiply_add(residual, fast::divide(1, b), estimate), estimate);
}

Value<> refine_root(const Value<>& a, const Value<>& estimate) {
  const Value<> residual = opaque(multiply_add(-estimate, estimate, a));
  return refined_if_ordinary(multiply_add(residual, opaque(fast::rsqrt(a) * 0.5), estimate), estimate);
}

}  // namespace treadle::passes
