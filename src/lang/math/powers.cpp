// pow, cbrt, rsqrt and hypot.
#include "lang/math/extended.hpp"
#include "lang/math/fits.hpp"
#include "lang/math/shortcuts.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// The bits of |x|^y, unless either is NaN, |x| is 1 or y is 0.
Value<> power_size_bits(const FloatFormat& format, const Value<>& x, const Value<>& y) {
  const Value<> size = format.magnitude_bits(x);
  const Extended logarithm = extended_log(format, size);
  const Value<> ordinary = extended_exp(format, extended_product(format, y, logarithm)).rounded(format);
  const Value<bool> extreme = size - 1 >= format.infinity - 1 ||
                              format.magnitude_bits(opaque(y * logarithm.high)) > format.bits(exponent_limit(format));
  const Value<bool> vanishes = (size < format.bits(1)) != format.is_negative(y);
  return select(extreme, select(vanishes, 0, cast(format.infinity, format.word)), format.bits(ordinary));
}

Value<bool> is_whole(const FloatFormat& format, const Value<>& size) {
  return format.bits(floor(size)) == format.bits(size);
}

/// The bits of the hypotenuse, from the magnitudes of the sides.
Value<> scaled_hypot(const FloatFormat& format, const Value<>& least, const Value<>& most) {
  const Unpacked shorter = format.unpack(least);
  const Unpacked longer = format.unpack(most);
  const Value<> side =
      opaque(shorter.fraction * format.power_of_two(maximum(shorter.exponent - longer.exponent, -60) + format.bias));
  const Value<> root = refined_root(multiply_add(longer.fraction, longer.fraction, opaque(side * side)));
  const Value<> ordinary =
      select(least == 0 || most >= format.infinity, most, format.scaled_bits(root, longer.exponent));
  return select(least == format.infinity, least, ordinary);
}

}  // namespace

Value<> pow_of(const Operand& x, const Operand& y) {
  if (y.is_literal && y.literal.as_double() == 2) {
    return apply_elementary("pow", x, [](const FloatFormat&, const Value<>& base) { return base * base; });
  }
  return apply_elementary(
      "pow", x, y, with_shortcut(short_pow, [](const FloatFormat& format, const Value<>& base, const Value<>& power) {
        const Value<> size = format.magnitude_bits(base);
        const Value<bool> whole = is_whole(format, abs(power));
        const Value<bool> odd = whole && !is_whole(format, opaque(abs(power) * 0.5));
        const Value<bool> finite_negative = format.bits(base) - (format.sign + 1) < format.infinity - 1;
        const Value<> result = select(size == format.bits(1), size, power_size_bits(format, base, power)) |
                               select(odd, format.sign_bit(base), 0);
        const Value<bool> undefined = isnan(base) || isnan(power) || (finite_negative && !whole);
        const Value<bool> one = format.bits(base) == format.bits(1) || format.magnitude_bits(power) == 0;
        return select(one, format.bits(1), select(undefined, format.nan, result));
      }));
}

Value<> cbrt_of(const Operand& x) {
  return apply_elementary("cbrt", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> size = format.magnitude_bits(argument);
    const Unpacked parts = format.unpack(size);
    const Value<std::uint32_t> lifted = cast<std::uint32_t>(parts.exponent + 3 * format.bias);
    const Value<> spare = lifted % 3;
    const Value<> cube = opaque(parts.fraction * format.power_of_two(spare + format.bias));
    const Value<> spare_root =
        select(spare == 0, 1, select(spare == 1, format.number(1.2599210498948732), 1.5874010519681996));
    const Value<> rough = opaque(fits::cbrt(parts.fraction) * spare_root);
    // One step of Newton's method doubles the digits.
    const Value<> square = opaque(rough * rough);
    const Value<> root = opaque(rough - opaque(opaque(multiply_add(square, rough, -cube)) / (square * 3)));
    const Value<> ordinary = format.bits(root * format.power_of_two(lifted / 3));
    return select(size - 1 < format.infinity - 1, ordinary, size) | format.sign_bit(argument);
  });
}

Value<> rsqrt_of(const Operand& x) {
  return apply_elementary("rsqrt", x, [](const FloatFormat& format, const Value<>& argument) {
    // A step of Newton's method mends WebGPU's root and quotient. A device that flushes has infinity at a subnormal.
    const Value<> rough = opaque(1 / sqrt(argument));
    const Value<> shortfall = opaque(multiply_add(opaque(argument * rough), -rough, 1));
    const Value<> ordinary =
        format.bits(select(isinf(rough), rough, multiply_add(opaque(rough * 0.5), shortfall, rough)));
    const Value<> bits = format.bits(argument);
    const Value<> unless_zero =
        select(bits < format.infinity, ordinary, select(bits == format.infinity, 0, cast(format.nan, format.word)));
    return select(format.magnitude_bits(argument) == 0, bits | format.infinity, unless_zero);
  });
}

Value<> hypot_of(const Operand& x, const Operand& y) {
  return apply_elementary("hypot", x, y, [](const FloatFormat& format, const Value<>& a, const Value<>& b) {
    const Value<> least = minimum(format.magnitude_bits(a), format.magnitude_bits(b));
    const Value<> most = maximum(format.magnitude_bits(a), format.magnitude_bits(b));
    // Scaling by a power of two changes no digit, and matters only where a square may leave the format's range.
    const Value<> far = format.from_bits(most);
    const Value<> near = format.from_bits(least);
    Var<> result(format.bits(refined_root(multiply_add(far, far, opaque(near * near)))));
    rarely(most != 0 && (most < format.bits(0x1p-30) || most > format.bits(0x1p30)),
           [&] { result = scaled_hypot(format, least, most); });
    return result.get();
  });
}

}  // namespace treadle::lang
