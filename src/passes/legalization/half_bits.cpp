#include "passes/legalization/half_bits.hpp"

#include <bit>
#include <cmath>

#include "lang/trace.hpp"

namespace treadle::passes {
namespace {

using Word = Value<std::uint32_t>;

/// An f16 or an 8-bit float, beside an f32.
struct SmallFloat {
  explicit SmallFloat(DType type)
      : has_infinity(info_of(type).has_infinity),
        sign(1U << (bits_of(type) - 1)),
        sign_shift(32 - bits_of(type)),
        least_normal(1U << info_of(type).fraction_bits),
        dropped_bits(23 - info_of(type).fraction_bits),
        exponent_gap((127U - info_of(type).exponent_bias()) << 23),
        unit(std::ldexp(1.0, 1 - info_of(type).exponent_bias() - info_of(type).fraction_bits)) {}

  /// The least bits that are no finite number.
  std::uint32_t too_large() const { return sign - (has_infinity ? least_normal : 1); }
  std::uint32_t not_a_number() const { return too_large() | least_normal / 2; }

  bool has_infinity;
  std::uint32_t sign;
  std::uint32_t sign_shift;
  std::uint32_t least_normal;
  std::uint32_t dropped_bits;
  std::uint32_t exponent_gap;
  double unit;  ///< Of its subnormals.
};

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
  if (type == DType::F8E5M2) return decode_half(bits << 8, DType::F16, target);
  if (type == DType::F16 && target.instructions.half_conversions)
    return Trace::current().emit({.op = ir::Op::HalfToFloat, .type = DType::F32}, {bits});
  const SmallFloat format(type);
  const Word size = bits & (format.sign - 1);
  const Word shifted = size << format.dropped_bits;
  const Word normal = select(size >= format.too_large(), shifted | 0x7f800000, shifted + format.exponent_gap);
  const Word subnormal = bitcast<std::uint32_t>(cast<float>(size) * format.unit);
  return bitcast<float>(select(size < format.least_normal, subnormal, normal) |
                        ((bits & format.sign) << format.sign_shift));
}

Word encode_half(const Value<>& number, DType type, const Target& target) {
  const Value<float> single = through_f32(number, type);
  const Word bits = bitcast<std::uint32_t>(single);
  if (type == DType::BF16) return select(isnan(single), 0x7fc0, (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  if (type == DType::F16 && target.instructions.half_conversions)
    return Trace::current().emit({.op = ir::Op::FloatToHalf}, {single});
  const SmallFloat format(type);
  const Word size = bits & 0x7fffffff;
  const Word rebased = size - format.exponent_gap;
  const Word rounded = rebased + ((1U << (format.dropped_bits - 1)) - 1) + ((rebased >> format.dropped_bits) & 1);
  const Word normal = minimum(rounded >> format.dropped_bits, format.too_large());
  // The last place of this power of two is that of a subnormal.
  const auto shifter = static_cast<float>(format.unit * 0x1p23);
  const Word subnormal = bitcast<std::uint32_t>(bitcast<float>(size) + shifter) - std::bit_cast<std::uint32_t>(shifter);
  const Word number_bits = select(size < format.exponent_gap + (1 << 23), subnormal, normal);
  return select(isnan(single), format.not_a_number(), number_bits) | ((bits >> format.sign_shift) & format.sign);
}

Value<float> round_to_f16(const Value<float>& number) {
  // As the bits of an f32.
  constexpr auto least_normal = std::bit_cast<std::uint32_t>(0x1p-14F);
  constexpr auto least_overflowing = std::bit_cast<std::uint32_t>(65520.0F);
  constexpr std::uint32_t infinity_bits = 0x7f800000;
  const Word bits = bitcast<std::uint32_t>(number);
  const Word size = bits & 0x7fffffff;
  // The last place of this power of two is that of the f16, so the sum rounds as the conversion would.
  const Value<float> shifter = bitcast<float>(maximum(bits & infinity_bits, least_normal) + (13 << 23));
  const Word finite = bitcast<std::uint32_t>(opaque(bitcast<float>(size) + shifter) - shifter);
  const Word special = select(size > infinity_bits, 0x7fc00000, Word(infinity_bits));
  return bitcast<float>(select(size < least_overflowing, finite, special) | (bits & 0x80000000));
}

}  // namespace treadle::passes
