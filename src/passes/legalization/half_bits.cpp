#include "passes/legalization/half_bits.hpp"

#include <bit>

#include "lang/trace.hpp"

namespace treadle::passes {
namespace {

using Word = Value<std::uint32_t>;

constexpr std::uint32_t exponent_gap = (127 - 15) << 23;
// As the bits of an f32.
constexpr std::uint32_t least_normal = exponent_gap + (1 << 23);
constexpr std::uint32_t least_overflowing = std::bit_cast<std::uint32_t>(65520.0F);
constexpr std::uint32_t infinity_bits = 0x7f800000;

// Rounding to odd keeps a trace of every dropped bit, so the second rounding gives what a single one would.
Value<float> narrow_to_odd(const Value<double>& number) {
  const Value<float> nearest = cast<float>(number);
  const Value<double> back = cast<double>(opaque(nearest));
  const Word truncated = bitcast<std::uint32_t>(nearest) - cast<std::uint32_t>(abs(back) > abs(number));
  return bitcast<float>(truncated | cast<std::uint32_t>(back != number));
}

Value<float> integer_to_odd(const Value<>& number) {
  const DType type = bits_type(number.type());
  const Value<bool> negative = number < 0;
  const Value<> size = select(negative, 0 - cast(number, type), cast(number, type));
  const Value<> unit = cast(1, type) << (bits_of(type) - 24 - minimum(leading_zeros(size), bits_of(type) - 24));
  const Value<> dropped = size & (unit - 1);
  const Value<float> odd = cast<float>((size - dropped) | select(dropped != 0, unit, 0));
  return select(negative, -odd, odd);
}

/// An f32 that rounds to `type` as the number itself does.
Value<float> through_f32(const Value<>& number, DType type) {
  if (number.type() == DType::F64) return narrow_to_odd(number);
  // An integer that an f32 must round is past the largest f16.
  return is_integer(number.type()) && type == DType::BF16 ? integer_to_odd(number) : cast<float>(number);
}

}  // namespace

Value<float> decode_half(const Word& bits, DType type, const Target& target) {
  if (type == DType::BF16) return bitcast<float>(bits << 16);
  if (target.instructions.half_conversions)
    return Trace::current().emit({.op = ir::Op::HalfToFloat, .type = DType::F32}, {bits});
  const Word size = bits & 0x7fff;
  const Word normal = (size << 13) + select(size >= 0x7c00, 2 * exponent_gap, exponent_gap);
  const Word subnormal = bitcast<std::uint32_t>(cast<float>(size) * 0x1p-24);
  return bitcast<float>(select(size < 0x400, subnormal, normal) | ((bits & 0x8000) << 16));
}

Word encode_half(const Value<>& number, DType type, const Target& target) {
  const Value<float> single = through_f32(number, type);
  const Word bits = bitcast<std::uint32_t>(single);
  if (type == DType::BF16) return select(isnan(single), 0x7fc0, (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  if (target.instructions.half_conversions) return Trace::current().emit({.op = ir::Op::FloatToHalf}, {single});
  const Word size = bits & 0x7fffffff;
  const Word rebased = size - exponent_gap;
  const Word normal = minimum((rebased + 0xfff + ((rebased >> 13) & 1)) >> 13, 0x7c00);
  // The last place of 0.5 is that of a subnormal f16.
  const Word subnormal = bitcast<std::uint32_t>(bitcast<float>(size) + 0.5) - std::bit_cast<std::uint32_t>(0.5F);
  const Word finite_or_infinite = select(size < least_normal, subnormal, normal);
  return select(isnan(single), 0x7e00, finite_or_infinite) | ((bits >> 16) & 0x8000);
}

Value<float> round_to_f16(const Value<float>& number) {
  const Word bits = bitcast<std::uint32_t>(number);
  const Word size = bits & 0x7fffffff;
  // The last place of this power of two is that of the f16, so the sum rounds as the conversion would.
  const Value<float> shifter = bitcast<float>(maximum(bits & infinity_bits, least_normal) + (13 << 23));
  const Word finite = bitcast<std::uint32_t>(opaque(bitcast<float>(size) + shifter) - shifter);
  const Word special = select(size > infinity_bits, 0x7fc00000, Word(infinity_bits));
  return bitcast<float>(select(size < least_overflowing, finite, special) | (bits & 0x80000000));
}

}  // namespace treadle::passes
