// erf, erfc and erfinv.
#include "lang/math/extended.hpp"
#include "lang/math/fits.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {

Value<> erf_of(const Operand& x) {
  return apply_elementary("erf", x, [](const FloatFormat& format, const Value<>& argument) {
    // From there on it rounds to 1.
    const Value<> size = format.size_up_to(argument, format.type == DType::F64 ? 6 : 4);
    const Value<> small = multiply_add(size, fits::erf(opaque(size * size)), size);
    const Scaled complement = natural_power(format, opaque(multiply_add(-size, size, fits::log_erfc(size))));
    const Value<> large = multiply_add(-complement.significand, complement.scale(format), 1);
    return format.odd_bits(argument, select(format.bits(size) < format.bits(1), small, large), format.infinity);
  });
}

Value<> erfc_of(const Operand& x) {
  return apply_elementary("erfc", x, [](const FloatFormat& format, const Value<>& argument) {
    // From there on it rounds to 0.
    const Value<> size = format.size_up_to(argument, format.type == DType::F64 ? 28 : 11);
    const Scaled bell = extended_exp(format, extended_product(format, -size, split_digits(format, size)));
    const Value<> excess = fits::erfc(opaque(opaque(size - 3) / opaque(size + 3)));
    const Value<> ratio =
        refined_quotient(multiply_add(bell.significand, excess, bell.significand), multiply_add(size, 2, 1));
    const Value<> tail = Scaled{ratio, bell.exponent}.rounded(format);
    const Value<> large = select(format.is_negative(argument), 2 - tail, tail);
    const Value<> small = multiply_add(-argument, fits::erf(opaque(size * size)), opaque(1 - argument));
    return select(isnan(argument), argument, select(format.bits(size) < format.bits(1), small, large));
  });
}

Value<> erfinv_of(const Operand& x) {
  return apply_elementary("erfinv", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> size = abs(argument);
    const Value<> gap = opaque(1 - size);
    const Value<> depth = abs(log(multiply_add(gap, size, gap)));
    const Value<> ratio =
        select(format.bits(depth) < format.bits(4), fits::erfinv(depth), fits::erfinv_tail(refined_root(depth)));
    const Value<> result = select(format.bits(size) == format.bits(1), format.infinity, format.bits(size * ratio));
    return format.odd_bits(argument, result, format.bits(1));
  });
}

}  // namespace treadle::lang
