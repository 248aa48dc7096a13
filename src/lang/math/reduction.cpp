#include "lang/math/reduction.hpp"

#include <cmath>
#include <numbers>

#include "base/lists.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::lang {
namespace {

// floor(2/pi * 2^1216), from arbitrary-precision arithmetic: enough for the largest f64.
constexpr std::array<std::uint64_t, 19> two_over_pi_bits = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

/// The bits of 2/pi in the format's words, behind one word of zeros for its integer part.
In<> two_over_pi_table(const FloatFormat& format) {
  if (format.type == DType::F64) {
    return Table<std::uint64_t>(joined<std::uint64_t>({0}, {two_over_pi_bits.begin(), two_over_pi_bits.end()}));
  }
  const auto half = [](unsigned k) {
    return static_cast<std::uint32_t>(two_over_pi_bits.at(k / 2) >> (32 * (~k & 1)));
  };
  return Table<std::uint32_t>(joined<std::uint32_t>({0}, make_list(7, half)));
}

/// The upper word of the pair once it is shifted left by less than a word.
Value<> shifted_pair(const Value<>& upper, const Value<>& lower, const Value<>& count) {
  return (upper << count) | ((lower >> 1) >> (bits_of(upper.type()) - 1 - count));
}

int piece_bits(const FloatFormat& format) { return format.fraction_bits / 2 + 1; }

// Cody and Waite's way: pi/2 is taken off in pieces whose multiples are exact, so it needs no fused multiply-add.
ReducedAngle reduce_moderate(const FloatFormat& format, const Value<>& x) {
  const int step = piece_bits(format);
  const NearestInteger nearest = format.nearest_integer(x, 2 / std::numbers::pi);
  const Value<>& quarters = nearest.number;
  Value<> rest = x;
  strictly([&] {
    for (const int k : {0, 1}) rest = multiply_add(quarters, -half_pi_bits.piece(k * step, step), rest);
    // The first two differences are exact. What the next two round away is kept, and added last.
    Value<> lost = quarters * -half_pi_bits.piece(4 * step, 53);
    for (const int k : {2, 3}) {
      const Value<> part = quarters * half_pi_bits.piece(k * step, step);
      const Value<> rounded = rest - part;
      lost = lost + ((rest - rounded) - part);
      rest = rounded;
    }
    rest = rest + lost;
  });
  return {nearest.bits, rest};
}

// Payne and Hanek's way: of the bits of 2/pi, the earlier only add whole turns and the later are too small to matter.
// Three words between them give x * 2/pi modulo 4, in fixed point.
ReducedAngle reduce_large(const FloatFormat& format, const Value<>& magnitude) {
  const int width = format.width;
  const In<> table = two_over_pi_table(format);
  const Value<std::uint32_t> first_bit =
      cast<std::uint32_t>(format.exponent_field(magnitude) + (width - 2 - format.bias - format.fraction_bits));
  const Tuple words = make_list(4, [&](unsigned k) { return table[first_bit / width + k]; });
  const Tuple window =
      make_list(3, [&](unsigned k) { return shifted_pair(words[k], words[k + 1], first_bit % width); });

  const Value<> factor = format.significand(magnitude);
  const Value<> low = factor * window[2];
  const Value<> carried = multiply_high(factor, window[2]);
  const Value<> middle = factor * window[1] + carried;
  const Value<> high = factor * window[0] + multiply_high(factor, window[1]) + cast(middle < carried, format.word);

  // From half a quarter on, the rest is the negative distance to the next quarter.
  const Value<> rounds_up = (high >> (width - 3)) & 1;
  const Value<> upper = shifted_pair(high, middle, Value<>(2U)) ^ (0 - rounds_up);
  const Value<> lower = shifted_pair(middle, low, Value<>(2U)) ^ (0 - rounds_up);
  // No float is so near a multiple of pi/2 that `upper` is 0.
  const Value<std::uint32_t> zeros = cast<std::uint32_t>(leading_zeros(upper));
  const Value<> radians = multiply_high(shifted_pair(upper, lower, zeros), half_pi_bits.words[0] >> (64 - width));
  const Value<> size = bitcast(cast(radians, format.type), format.word) -
                       (cast(zeros + (width - 1), format.word) << format.fraction_bits);
  return {(high >> (width - 2)) + rounds_up, bitcast(size | (rounds_up << (width - 1)), format.type)};
}

}  // namespace

ReducedAngle reduce_radians(const FloatFormat& format, const Value<>& magnitude) {
  const ReducedAngle moderate = reduce_moderate(format, bitcast(magnitude, format.type));
  Var<> quarters(moderate.quarters);
  Var<> rest(moderate.rest);
  const std::uint64_t first_large = format.bits(std::ldexp(1.5, format.fraction_bits + 1 - piece_bits(format)));
  rarely(magnitude - first_large < format.infinity - first_large, [&] {
    const ReducedAngle large = reduce_large(format, magnitude);
    quarters = large.quarters;
    rest = large.rest;
  });
  return {quarters, rest};
}

ReducedAngle reduce_half_turns(const FloatFormat& format, const Value<>& magnitude) {
  const Value<> x = format.from_bits(magnitude);
  const Value<> within_turn = opaque(multiply_add(opaque(rint(x * 0.5)), -2, x));
  const NearestInteger quarters = format.nearest_integer(within_turn, 2);
  return {quarters.bits, opaque(multiply_add(quarters.number, -0.5, within_turn))};
}

}  // namespace treadle::lang
