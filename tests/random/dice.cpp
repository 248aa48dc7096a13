#include "random/dice.hpp"

#include "treadle/base/arithmetic.hpp"

namespace random_kernels {

std::uint64_t least_normal(td::DType type) { return 1ULL << std::countr_zero(td::Scalar::highest(type).bits); }

std::uint64_t sign_bit(td::DType type) { return 1ULL << (bits_of(type) - 1); }

bool is_nan(td::Scalar number) {
  return is_float(number.type) && (number.bits & ~sign_bit(number.type)) > td::Scalar::highest(number.type).bits;
}

td::Scalar Dice::awkward(td::DType type) {
  return {type, (is_float(type) ? float_bits(type) : integer_bits(bits_of(type))) & td::low_bits(bits_of(type))};
}

std::uint64_t Dice::integer_bits(unsigned width) {
  const std::uint64_t nudge = below(3) - 1ULL;
  switch (below(8)) {
    case 0: return nudge;
    case 1: return below(70);
    case 2: return 0ULL - below(9);
    case 3: return (1ULL << (width - 1)) + nudge;
    case 4: return (1ULL << below(width)) + nudge;
    case 5: {
      // Halfway between two floats of some precision, or next to that.
      const unsigned top = below(width);
      return (1ULL << top) + ((1ULL << top) >> one_of({8, 11, 24, 53})) + nudge;
    }
    default: return engine_();
  }
}

std::uint64_t Dice::float_bits(td::DType type) {
  const std::uint64_t unit = least_normal(type);
  const std::uint64_t infinity = td::Scalar::highest(type).bits;
  const std::uint64_t one = (infinity / unit / 2) * unit;
  const std::uint64_t sign = percent(35) ? sign_bit(type) : 0;
  const std::uint64_t nudge = below(3) - 1ULL;
  switch (below(10)) {
    case 0: return sign | one_of<std::uint64_t>({0, 0, one, infinity, infinity | unit / 2, infinity - 1});
    case 1: return sign | one_of<std::uint64_t>({0, one, 1, unit - 1, unit, 2 * unit + 1});
    case 2:
    case 3: return sign | td::Scalar(0.5 * below(12)).adapted(type).value_or(td::Scalar()).bits;
    case 4: return sign | std::min(infinity, one + unit * one_of({7, 8, 15, 16, 23, 24, 31, 32, 52, 63, 64}) + nudge);
    case 5: return sign | (one + (unit >> one_of({8, 11, 24})) + nudge);
    case 6: return engine_();
    default: {
      const std::uint64_t exponent = one - 14 * unit + below(29) * unit;
      return sign | exponent | (engine_() % unit);
    }
  }
}

}  // namespace random_kernels
