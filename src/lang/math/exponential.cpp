// exp and exp2: the argument is split into an integer, which goes to the exponent, and a small rest for Taylor's
// series.
#include <numbers>

#include "lang/math/support.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

// Far enough out that every result has overflowed or vanished, and near enough for split_ln2().
Value<> clamp_exponent(const FloatFormat& format, const Value<>& x) {
  const Value<> size = minimum(format.magnitude_bits(x), format.bits(2 * format.bias));
  return bitcast(size | (bitcast(x, format.word) & format.sign), format.type);
}

/// The bits of 2^whole * e^(scale * rest), where |scale * rest| is about ln(2) / 2 at most.
Value<> exponential_bits(const FloatFormat& format, const Value<>& whole, const Value<>& rest, double scale) {
  const Value<> slope = power_series(rest, 0.35 / scale, 1, [&](int n) { return taylor_coefficient(scale, n); });
  return format.scaled_bits(multiply_add(opaque(slope), rest, 1), cast<std::int32_t>(whole));
}

}  // namespace

Value<> exp_of(const Operand& x) {
  return apply_elementary("exp", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> power = clamp_exponent(format, argument);
    const Value<> whole = rint(power * std::numbers::log2e);
    Value<> rest = power;
    for (const double part : split_ln2(format)) rest = opaque(multiply_add(whole, -part, rest));
    return select(isnan(argument), format.nan, exponential_bits(format, whole, rest, 1));
  });
}

Value<> exp2_of(const Operand& x) {
  return apply_elementary("exp2", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> power = clamp_exponent(format, argument);
    const Value<> whole = rint(power);
    return select(isnan(argument), format.nan,
                  exponential_bits(format, whole, opaque(power - whole), std::numbers::ln2));
  });
}

}  // namespace treadle::lang
