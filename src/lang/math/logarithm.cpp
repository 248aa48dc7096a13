// log and log2: the exponent is read from the bits, and the logarithm of the rest is the series of atanh.
#include <numbers>

#include "lang/math/support.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// ln x = exponent * ln 2 + excess - correction. The first two are exact, and the last is small.
struct Logarithm {
  Value<> exponent;
  Value<> excess;
  Value<> correction;
};

Logarithm take_logarithm(const FloatFormat& format, const Value<>& x) {
  // Read as an integer, a subnormal is an ordinary number of units.
  const Value<> size = format.magnitude_bits(x);
  const Value<bool> subnormal = size < format.least_normal;
  const Value<> normal = select(subnormal, bitcast(cast(size, format.type), format.word), size);
  const Value<std::int32_t> bias = select(subnormal, 2 * format.bias + format.fraction_bits - 1, format.bias);

  // The offset carries into the exponent at sqrt(2), which leaves 1 + excess within a factor of sqrt(2) from 1.
  const std::uint64_t lowest = format.bits(std::numbers::sqrt2 / 2);
  const Value<> offset = normal + (format.bits(1) - lowest);
  const Value<> excess = opaque(bitcast((offset & (format.least_normal - 1)) + lowest, format.type) - 1);

  // With s = f / (2 + f), ln(1 + f) = 2s + 2s^3/3 + ... and 2s = f - sf. An inexact division touches only the small
  // term.
  const Value<> ratio = opaque(excess / (excess + 2));
  const Value<> square = ratio * ratio;
  const Value<> higher = power_series(square, 0.0295, 1, [](int n) { return -2.0 / (2 * n + 1); });
  return {cast(format.exponent_field(offset) - bias, format.type), excess,
          opaque(ratio * opaque(multiply_add(square, higher, excess)))};
}

Value<> with_logarithm_limits(const FloatFormat& format, const Value<>& x, const Value<>& ordinary) {
  const Value<> bits = bitcast(x, format.word);
  const Value<> unless_zero =
      select(bits < format.infinity, bitcast(ordinary, format.word), select(bits == format.infinity, bits, format.nan));
  return select(format.magnitude_bits(x) == 0, format.sign | format.infinity, unless_zero);
}

}  // namespace

Value<> log_of(const Operand& x) {
  return apply_elementary("log", x, [](const FloatFormat& format, const Value<>& argument) {
    const Logarithm parts = take_logarithm(format, argument);
    const auto [leading, trailing] = split_ln2(format);
    const Value<> small = opaque(multiply_add(parts.exponent, -trailing, parts.correction));
    return with_logarithm_limits(format, argument, multiply_add(parts.exponent, leading, opaque(parts.excess - small)));
  });
}

Value<> log2_of(const Operand& x) {
  return apply_elementary("log2", x, [](const FloatFormat& format, const Value<>& argument) {
    const Logarithm parts = take_logarithm(format, argument);
    const Value<> natural = opaque(parts.excess - parts.correction);
    return with_logarithm_limits(format, argument, multiply_add(natural, std::numbers::log2e, parts.exponent));
  });
}

}  // namespace treadle::lang
