// log, log2, log10 and log1p: the exponent is read from the bits, and the logarithm of the rest is a polynomial.
#include "lang/math/logarithm.hpp"

#include <numbers>

#include "lang/math/fits.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// For an ordinary number, whose exponent field is `bias` too high.
NearOne normal_near_one(const FloatFormat& format, const Value<>& magnitude, const Operand& bias) {
  // The offset carries into the exponent at sqrt(2).
  const std::uint64_t lowest = format.bits(std::numbers::sqrt2 / 2);
  const Value<> offset = magnitude + (format.bits(1) - lowest);
  return {opaque(format.from_bits((offset & (format.least_normal - 1)) + lowest) - 1),
          format.exponent_field(offset) - bias};
}

/// x - ln(1 + x)
Value<> log_shortfall(const Value<>& x) { return opaque(opaque(x * x) * fits::log(x)); }

Value<> natural_log(const FloatFormat& format, const NearOne& x) {
  const auto [leading, trailing] = ln2_bits.split(format);
  const Value<> exponent = cast(x.exponent, format.type);
  const Value<> small = opaque(multiply_add(exponent, -trailing, log_shortfall(x.excess)));
  return opaque(multiply_add(exponent, leading, opaque(x.excess - small)));
}

Value<> binary_log(const FloatFormat& format, const NearOne& x) {
  return multiply_add(opaque(x.excess - log_shortfall(x.excess)), std::numbers::log2e, cast(x.exponent, format.type));
}

Value<> decimal_log(const FloatFormat& format, const NearOne& x) {
  const auto [leading, trailing] = log10_2_bits.split(format);
  const Value<> exponent = cast(x.exponent, format.type);
  const Value<> small = opaque(multiply_add(log_shortfall(x.excess), -std::numbers::log10e, exponent * trailing));
  return multiply_add(exponent, leading, opaque(multiply_add(x.excess, std::numbers::log10e, small)));
}

Value<> with_logarithm_limits(const FloatFormat& format, const Value<>& x, const Value<>& ordinary) {
  const Value<> bits = format.bits(x);
  const Value<> unless_zero =
      select(bits < format.infinity, format.bits(ordinary), select(bits == format.infinity, bits, format.nan));
  return select(format.magnitude_bits(x) == 0, format.sign | format.infinity, unless_zero);
}

Value<> apply_logarithm(std::string_view name, const Operand& x, Value<> (*core)(const FloatFormat&, const NearOne&)) {
  return apply_elementary(name, x, [&](const FloatFormat& format, const Value<>& argument) {
    return with_logarithm_limits(format, argument, core(format, reduce_to_near_one(format, format.bits(argument))));
  });
}

}  // namespace

NearOne reduce_to_near_one(const FloatFormat& format, const Value<>& magnitude) {
  const Normalized normal = format.normalize(magnitude);
  return normal_near_one(format, normal.bits, normal.bias);
}

Value<> log_of_one_plus(const FloatFormat& format, const Value<>& x, const Operand& doublings) {
  const Value<> sum = opaque(1 + x);
  const NearOne reduced = normal_near_one(format, format.bits(sum), format.bias);
  // What the sum rounded away goes back into the excess. Once the sum is too large to hold a 1, it no longer matters.
  const Value<> lost = opaque(x - opaque(sum - 1));
  const Value<> inverse_scale = format.power_of_two(maximum(format.bias - reduced.exponent, 0));
  return natural_log(format, {opaque(multiply_add(lost, inverse_scale, reduced.excess)), reduced.exponent + doublings});
}

Value<> log_of_normal(const FloatFormat& format, const Value<>& x) {
  const auto [excess, exponent] = normal_near_one(format, format.bits(x), format.bias);
  return multiply_add(cast(exponent, format.type), std::numbers::ln2, excess - excess * excess * fits::log(excess));
}

Value<> log_of(const Operand& x) { return apply_logarithm("log", x, natural_log); }
Value<> log2_of(const Operand& x) { return apply_logarithm("log2", x, binary_log); }
Value<> log10_of(const Operand& x) { return apply_logarithm("log10", x, decimal_log); }

Value<> log1p_of(const Operand& x) {
  return apply_elementary("log1p", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> ordinary = with_logarithm_limits(format, opaque(1 + argument), log_of_one_plus(format, argument));
    return select(format.magnitude_bits(argument) < format.bits(0x1p-60), format.bits(argument), ordinary);
  });
}

}  // namespace treadle::lang
