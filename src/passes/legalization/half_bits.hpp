// Conversions between other numbers and the bits of a float of 8 or 16 bits, which sit at the low end of a word.
#pragma once

#include "treadle/lang/operators.hpp"
#include "treadle/passes/target.hpp"

namespace treadle::passes {

Value<float> decode_half(const Value<std::uint32_t>& bits, DType type, const Target& target);

/// Rounds an f32, an f64, a bool or an integer of 32 or 64 bits to nearest, ties to even.
Value<std::uint32_t> encode_half(const Value<>& number, DType type, const Target& target);

/// What decode_half() makes of encode_half() for an f16. Without instructions for those, it is half their work.
Value<float> round_to_f16(const Value<float>& number);

}  // namespace treadle::passes
