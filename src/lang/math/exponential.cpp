// exp, exp2 and expm1: the argument is split into an integer, which goes to the exponent, and a small rest.
#include "lang/math/exponential.hpp"

#include <numbers>

#include "lang/math/fits.hpp"
#include "lang/math/shortcuts.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

Value<> clamp_size(const FloatFormat& format, const Value<>& x, const Operand& limit_bits) {
  return format.from_bits(minimum(format.magnitude_bits(x), limit_bits.as(format.word)) | format.sign_bit(x));
}

/// What is left of `x` without `whole` times ln 2.
Value<> natural_rest(const FloatFormat& format, const Value<>& x, const NearestInteger& whole) {
  Value<> rest = x;
  for (const double part : ln2_bits.split(format)) rest = opaque(multiply_add(whole.number, -part, rest));
  return rest;
}

/// e^(scale * rest), where |scale * rest| is about ln(2) / 2 at most.
Value<> small_power(const Value<>& rest, double scale) {
  const Value<> slope = power_series(rest, 0.35 / scale, 1, [&](int n) { return taylor_coefficient(scale, n); });
  return opaque(multiply_add(opaque(slope), rest, 1));
}

}  // namespace

// Each half of the exponent fits the format, and only the second product rounds.
Value<> Scaled::rounded(const FloatFormat& format) const {
  const Value<> fields = exponent + 2 * format.bias;
  const Value<> half = fields >> 1;
  return opaque(opaque(significand * format.power_of_two(half)) * format.power_of_two(fields - half));
}

Scaled natural_power(const FloatFormat& format, const Value<>& x) {
  const NearestInteger whole = format.nearest_integer(x, std::numbers::log2e);
  return {small_power(natural_rest(format, x, whole), 1), whole.bits};
}

Value<> exp_of(const Operand& x) {
  return apply_elementary("exp", x, with_shortcut(short_exp, [](const FloatFormat& format, const Value<>& argument) {
                            const Scaled power = natural_power(
                                format, clamp_size(format, argument, format.bits(exponent_limit(format))));
                            return select(isnan(argument), argument, power.rounded(format));
                          }));
}

Value<> exp2_of(const Operand& x) {
  return apply_elementary("exp2", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> clamped = clamp_size(format, argument, format.bits(exponent_limit(format)));
    const NearestInteger whole = format.nearest_integer(clamped, 1);
    const Scaled power = {small_power(opaque(clamped - whole.number), std::numbers::ln2), whole.bits};
    return select(isnan(argument), argument, power.rounded(format));
  });
}

Value<> expm1_of(const Operand& x) {
  return apply_elementary("expm1", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> limit = select(format.is_negative(argument), cast(format.bits(64), format.word),
                                 format.bits((format.bias + 1.25) * std::numbers::ln2));
    const Value<> clamped = clamp_size(format, argument, limit);
    const NearestInteger whole = format.nearest_integer(clamped, std::numbers::log2e);
    const Value<> rest = natural_rest(format, clamped, whole);
    const Value<> excess = opaque(multiply_add(opaque(rest * rest), fits::exp(rest), rest));
    // The whole scale may overflow where the result does not.
    const Value<> half_scale = Scaled{excess, whole.bits}.scale(format, -1);
    const Value<> half = opaque(multiply_add(half_scale, excess, opaque(half_scale - 0.5)));
    return select(isnan(argument) || format.magnitude_bits(argument) < format.bits(0x1p-60), argument, half + half);
  });
}

}  // namespace treadle::lang
