// sin, cos, tan, sinpi and cospi: polynomials within an eighth of a turn from 0.
#include <numbers>

#include "lang/math/fits.hpp"
#include "lang/math/reduction.hpp"
#include "lang/math/shortcuts.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// The bits of the sine of an angle whose rest counts `unit` radians. A zero is positive.
Value<> sine_bits(const FloatFormat& format, const ReducedAngle& angle, double unit) {
  const Value<> square = opaque(angle.rest * angle.rest);
  const auto series = [&](int odd) {
    const auto coefficient = [&](int n) { return (n % 2 == 0 ? 1 : -1) * taylor_coefficient(unit, 2 * n + odd); };
    return opaque(power_series(square, 0.62 / (unit * unit), 1, coefficient));
  };
  const Value<> higher = opaque(angle.rest * square * series(1));
  const Value<> sine = unit == 1 ? angle.rest + higher : multiply_add(angle.rest, unit, higher);
  const Value<> cosine = multiply_add(square, series(0), 1);
  const Value<> bits = bitcast(select((angle.quarters & 1) == 0, sine, cosine), format.word);
  return select((bits << 1) == 0, 0, bits ^ ((angle.quarters >> 1) << (format.width - 1)));
}

Value<> cosine_bits(const FloatFormat& format, const ReducedAngle& angle, double unit) {
  return sine_bits(format, {angle.quarters + 1, angle.rest}, unit);
}

/// In an odd quarter it is -1 / tan(rest), for which what the tangent's last sum rounds away is kept.
Value<> tangent(const ReducedAngle& angle) {
  const Value<> square = opaque(angle.rest * angle.rest);
  const Value<> tail = fits::tan(square);
  Value<> result;
  strictly([&] {
    const Value<> higher = angle.rest * (square * tail);
    const Value<> sum = angle.rest + higher;
    const Value<> lost = (angle.rest - sum) + higher;
    const Value<> rough = -1 / sum;
    const Value<> shortfall = multiply_add(rough, lost, multiply_add(rough, sum, 1));
    result = select((angle.quarters & 1) == 0, sum, multiply_add(rough, shortfall, rough));
  });
  return result;
}

Value<> with_sign_of(const FloatFormat& format, const Value<>& x, const Value<>& bits) {
  return format.odd_bits(x, bits, format.infinity - 1);
}

}  // namespace

Value<> sin_of(const Operand& x) {
  return apply_elementary("sin", x, with_shortcut(short_sin, [](const FloatFormat& format, const Value<>& angle) {
                            const Value<> size = format.magnitude_bits(angle);
                            const Value<> ordinary = sine_bits(format, reduce_radians(format, size), 1);
                            return with_sign_of(format, angle, select(size < format.least_normal, size, ordinary));
                          }));
}

Value<> cos_of(const Operand& x) {
  return apply_elementary("cos", x, with_shortcut(short_cos, [](const FloatFormat& format, const Value<>& angle) {
                            const ReducedAngle reduced = reduce_radians(format, format.magnitude_bits(angle));
                            return select(isfinite(angle), cosine_bits(format, reduced, 1), format.nan);
                          }));
}

Value<> tan_of(const Operand& x) {
  return apply_elementary("tan", x, [](const FloatFormat& format, const Value<>& angle) {
    const Value<> size = format.magnitude_bits(angle);
    const Value<> ordinary = format.bits(tangent(reduce_radians(format, size)));
    return with_sign_of(format, angle, select(size < format.least_normal, size, ordinary));
  });
}

Value<> sinpi_of(const Operand& x) {
  return apply_elementary("sinpi", x, [](const FloatFormat& format, const Value<>& angle) {
    const Value<> size = format.magnitude_bits(angle);
    Var<> bits(sine_bits(format, reduce_half_turns(format, size), std::numbers::pi));
    rarely(size != 0 && size < format.least_normal, [&] {
      bits = format.scaled_bits(cast(size, format.type) * std::numbers::pi, 1 - format.bias - format.fraction_bits);
    });
    return with_sign_of(format, angle, bits.get());
  });
}

Value<> cospi_of(const Operand& x) {
  return apply_elementary("cospi", x, [](const FloatFormat& format, const Value<>& angle) {
    const ReducedAngle reduced = reduce_half_turns(format, format.magnitude_bits(angle));
    return select(isfinite(angle), cosine_bits(format, reduced, std::numbers::pi), format.nan);
  });
}

}  // namespace treadle::lang
