// Conversions between floats and the bits of an f16, which sit in the low half of a word.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::passes {

Value<float> decode_half(const Value<std::uint32_t>& bits);

/// Rounds an f32 or an f64 to nearest, ties to even.
Value<std::uint32_t> encode_half(const Value<>& number);

}  // namespace treadle::passes
