#include "passes/half_bits.hpp"

namespace treadle::passes {
namespace {

using Word = Value<std::uint32_t>;

constexpr std::uint32_t exponent_gap = (127 - 15) << 23;

// Rounding to odd keeps a trace of every dropped bit, so the second rounding gives what a single one would.
Value<float> narrow_to_odd(const Value<double>& number) {
  const Value<float> nearest = cast<float>(number);
  const Value<double> back = cast<double>(opaque(nearest));
  const Word truncated = bitcast<std::uint32_t>(nearest) - cast<std::uint32_t>(abs(back) > abs(number));
  return bitcast<float>(truncated | cast<std::uint32_t>(back != number));
}

}  // namespace

Value<float> decode_half(const Word& bits) {
  const Word size = bits & 0x7fff;
  const Word normal = (size << 13) + select(size >= 0x7c00, 2 * exponent_gap, exponent_gap);
  const Word subnormal = bitcast<std::uint32_t>(cast<float>(size) * 0x1p-24);
  return bitcast<float>(select(size < 0x400, subnormal, normal) | ((bits & 0x8000) << 16));
}

Word encode_half(const Value<>& number) {
  const Value<float> single = number.type() == DType::F64 ? narrow_to_odd(number) : Value<float>(number);
  const Word bits = bitcast<std::uint32_t>(single);
  const Word size = bits & 0x7fffffff;
  const Word rebased = size - exponent_gap;
  const Word normal = minimum((rebased + 0xfff + ((rebased >> 13) & 1)) >> 13, 0x7c00);
  const Word subnormal = cast<std::uint32_t>(rint(bitcast<float>(size) * 0x1p24));
  const Word finite_or_infinite = select(size < exponent_gap + (1 << 23), subnormal, normal);
  return select(isnan(single), 0x7e00, finite_or_infinite) | ((bits >> 16) & 0x8000);
}

}  // namespace treadle::passes
