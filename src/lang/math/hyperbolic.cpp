// The hyperbolic functions, from exp, and their inverses, from log1p.
#include <cmath>

#include "lang/math/exponential.hpp"
#include "lang/math/fits.hpp"
#include "lang/math/logarithm.hpp"
#include "lang/math/shortcuts.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// (e^|x| + sign * e^-|x|) / 2. The halving comes first, since e^|x| overflows before the result does.
Value<> half_powers(const FloatFormat& format, const Value<>& x, int sign) {
  const Scaled power = natural_power(format, format.size_up_to(x, exponent_limit(format)));
  const Value<> half = Scaled{power.significand, power.exponent - 1}.rounded(format);
  return half + opaque(0.25 * sign / format.size_up_to(half, 0x1p60));
}

/// Near 0 an odd function with slope 1 has a series, and at a subnormal it is its argument.
Value<> small_or_large(const FloatFormat& format, const Value<>& x, double border, const Value<>& small,
                       const Value<>& large) {
  const Value<> size = format.magnitude_bits(x);
  return select(size < format.least_normal, size, format.bits(select(size < format.bits(border), small, large)));
}

/// ln(1 + excess), or ln(2 |x|) where the two agree and a square in `excess` may overflow.
Value<> area_bits(const FloatFormat& format, const Value<>& x, const Value<>& excess) {
  const Value<> size = format.magnitude_bits(x);
  const Value<bool> large = size > format.bits(std::ldexp(4.0, format.fraction_bits));
  const Value<> area = log_of_one_plus(format, select(large, abs(x), opaque(excess)), cast<std::int32_t>(large));
  return select(size < format.bits(0x1p-60) || size >= format.infinity, size, format.bits(area));
}

}  // namespace

Value<> sinh_of(const Operand& x) {
  return apply_elementary("sinh", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> size = abs(argument);
    const Value<> square = opaque(size * size);
    const Value<> tail = opaque(power_series(square, 1, 1, [](int n) { return taylor_coefficient(1, 2 * n + 1); }));
    const Value<> small = multiply_add(opaque(square * tail), size, size);
    const Value<> result = small_or_large(format, argument, 1, small, half_powers(format, argument, -1));
    return format.odd_bits(argument, result, format.infinity);
  });
}

Value<> cosh_of(const Operand& x) {
  return apply_elementary("cosh", x, [](const FloatFormat& format, const Value<>& argument) {
    return select(isnan(argument), argument, half_powers(format, argument, 1));
  });
}

Value<> tanh_of(const Operand& x) {
  return apply_elementary("tanh", x, with_shortcut(short_tanh, [](const FloatFormat& format, const Value<>& argument) {
                            const Value<> size = format.size_up_to(argument, 20);
                            const Scaled power = natural_power(format, opaque(size + size));
                            const Value<> large = multiply_add(
                                opaque(1 / opaque(multiply_add(power.significand, power.scale(format), 1))), -2, 1);
                            const Value<> result =
                                small_or_large(format, argument, 0.625, odd_polynomial(fits::tanh, size), large);
                            return format.odd_bits(argument, result, format.infinity);
                          }));
}

Value<> asinh_of(const Operand& x) {
  return apply_elementary("asinh", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> square = opaque(argument * argument);
    const Value<> higher = opaque(square / opaque(1 + opaque(sqrt(square + 1))));
    return area_bits(format, argument, abs(argument) + higher) | format.sign_bit(argument);
  });
}

Value<> acosh_of(const Operand& x) {
  return apply_elementary("acosh", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> above = opaque(argument - 1);
    const Value<> area = area_bits(format, argument, above + refined_root(multiply_add(above, above, above + above)));
    return select(format.bits(argument) - format.bits(1) > format.infinity - format.bits(1), format.nan, area);
  });
}

Value<> atanh_of(const Operand& x) {
  return apply_elementary("atanh", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> size = abs(argument);
    const Value<> half_excess = opaque(size + opaque(opaque(size * size) / opaque(1 - size)));
    const Value<> ordinary = log_of_one_plus(format, opaque(half_excess + half_excess)) * 0.5;
    const Value<> result = small_or_large(format, argument, 0x1p-60, size, ordinary);
    return format.odd_bits(argument, select(format.bits(size) == format.bits(1), format.infinity, result),
                           format.bits(1));
  });
}

}  // namespace treadle::lang
