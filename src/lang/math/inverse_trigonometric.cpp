// asin, acos, atan and atan2: a polynomial gives a small angle, which is added to whole quarter turns.
#include "lang/math/fits.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// `quarters` is 0, 1 or 2.
Value<> plus_quarters(const FloatFormat& format, const Value<>& angle, const Value<>& quarters) {
  const double leading = half_pi_bits.piece(0, format.fraction_bits + 1);
  const double trailing = half_pi_bits.piece(format.fraction_bits + 1, 53);
  return opaque(multiply_add(quarters, leading, opaque(multiply_add(quarters, trailing, angle))));
}

/// asin |x| up to 1/2. Beyond, where that grows steep, acos |x| = 2 asin sqrt((1 - |x|) / 2).
struct Arc {
  Value<bool> is_cosine;
  Value<> angle;
};

Arc take_arc(const FloatFormat& format, const Value<>& x) {
  const Value<bool> steep = format.magnitude_bits(x) > format.bits(0.5);
  const Value<> angle =
      odd_polynomial(fits::asin, select(steep, refined_root(multiply_add(abs(x), -0.5, 0.5)), abs(x)));
  return {steep, select(steep, angle + angle, angle)};
}

}  // namespace

Value<> asin_of(const Operand& x) {
  return apply_elementary("asin", x, [](const FloatFormat& format, const Value<>& sine) {
    const Arc arc = take_arc(format, sine);
    const Value<> angle = select(arc.is_cosine, plus_quarters(format, -arc.angle, format.number(1)), arc.angle);
    return format.odd_bits(sine, angle, format.bits(1));
  });
}

Value<> acos_of(const Operand& x) {
  return apply_elementary("acos", x, [](const FloatFormat& format, const Value<>& cosine) {
    const Arc arc = take_arc(format, cosine);
    const Value<bool> negative = format.is_negative(cosine);
    const Value<> quarters = select(arc.is_cosine, select(negative, format.number(2), 0), 1);
    const Value<> angle = plus_quarters(format, select(arc.is_cosine == negative, -arc.angle, arc.angle), quarters);
    return select(format.magnitude_bits(cosine) > format.bits(1), format.nan, format.magnitude_bits(angle));
  });
}

Value<> atan_of(const Operand& x) {
  return apply_elementary("atan", x, [](const FloatFormat& format, const Value<>& slope) {
    const Value<> size = format.size_up_to(slope, 0x1p60);
    const Value<bool> steep = format.bits(size) > format.bits(1);
    const Value<> angle = odd_polynomial(fits::atan, select(steep, opaque(1 / size), size));
    return format.odd_bits(slope, select(steep, plus_quarters(format, -angle, format.number(1)), angle),
                           format.infinity);
  });
}

Value<> atan2_of(const Operand& y, const Operand& x) {
  return apply_elementary("atan2", y, x, [](const FloatFormat& format, const Value<>& rise, const Value<>& run) {
    const Value<> least = minimum(format.magnitude_bits(rise), format.magnitude_bits(run));
    const Value<> most = maximum(format.magnitude_bits(rise), format.magnitude_bits(run));
    const Unpacked above = format.unpack(least);
    const Unpacked below = format.unpack(most);
    const Value<> ratio =
        format.scaled_bits(refined_quotient(above.fraction, below.fraction), above.exponent - below.exponent);
    const Value<bool> flat = least == 0 || (most == format.infinity && least != most);
    const Value<> small = odd_polynomial(fits::atan, format.from_bits(select(flat, 0, ratio)));

    const Value<bool> steep = format.magnitude_bits(rise) > format.magnitude_bits(run);
    const Value<bool> leftward = format.is_negative(run);
    const Value<> quarters = select(steep, 1, select(leftward, format.number(2), 0));
    const Value<> angle = plus_quarters(format, select(steep == leftward, small, -small), quarters);
    return select(most > format.infinity, format.nan, format.magnitude_bits(angle) | format.sign_bit(rise));
  });
}

}  // namespace treadle::lang
