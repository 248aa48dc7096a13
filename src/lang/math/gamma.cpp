// gamma and lgamma: polynomials about 1 and 2, a product up to 8, Stirling's series beyond, and reflection below -1/2.
#include <numbers>

#include "lang/math/extended.hpp"
#include "lang/math/fits.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

constexpr int first_by_stirling = 8;

/// |gamma(x)| is e^logarithm times `factor`, or over it.
struct GammaParts {
  Extended logarithm;
  Value<> factor;
  Value<bool> divides;
  Value<> sign;  ///< The result's sign bit.
  Value<bool> at_pole;
};

/// (x - 1/2)(ln x - 1) + (ln(2 pi) - 1) / 2 + ..., arranged to overflow no sooner than its value does.
Extended stirling_series(const FloatFormat& format, const Value<>& x) {
  const Extended logarithm = extended_log(format, format.bits(x));
  const Extended product = extended_product(format, opaque(x - 0.5), {opaque(logarithm.high - 1), logarithm.low});
  const Value<> inverse = opaque(1 / format.size_up_to(x, 0x1p60));
  const Value<> rest = opaque(multiply_add(inverse, fits::stirling(opaque(inverse * inverse)), 0.41893853320467274));
  return {product.high, opaque(product.low + rest)};
}

/// `limited_size` stands for |x| in Stirling's series.
GammaParts gamma_parts(const FloatFormat& format, const Value<>& x, const Value<>& limited_size) {
  const Value<> size = abs(x);
  const auto is_below = [&](double border) { return format.bits(size) < format.bits(border); };
  const Value<bool> near_zero = is_below(0.5);
  const Value<> offset = select(near_zero, x, opaque(size - opaque(floor(opaque(size + 0.5)))));
  const Value<> near = opaque(offset * select(is_below(1.5), fits::lgamma_1(offset), fits::lgamma_2(offset)));
  const Value<bool> moderate = is_below(first_by_stirling - 0.5);
  Value<> product = format.number(1);
  for (int k = 1; k < first_by_stirling - 2; ++k) {
    product = select(moderate && !is_below(k + 1.5), opaque(product * opaque(size - k)), product);
  }
  const Extended far = stirling_series(format, limited_size);

  // gamma(-x) = -pi / (x sinpi(x) gamma(x))
  const Value<bool> reflects = format.is_negative(x) && !near_zero;
  const Value<> sine = sinpi(x);
  const Value<> divisor = opaque(opaque(abs(sine) * std::numbers::inv_pi) * opaque(size * product));
  const auto reflected = [&](const Value<>& term) { return select(reflects, -term, term); };
  return {.logarithm = {reflected(select(moderate, near, far.high)), reflected(select(moderate, 0, far.low))},
          .factor = select(near_zero, size, select(reflects, divisor, product)),
          .divides = near_zero || reflects,
          .sign = select(format.is_negative(x), format.sign_bit(sine), 0),
          .at_pole = reflects && format.magnitude_bits(sine) == 0};
}

}  // namespace

Value<> gamma_of(const Operand& x) {
  return apply_elementary("gamma", x, [](const FloatFormat& format, const Value<>& argument) {
    // From there on it overflows or vanishes.
    const GammaParts parts =
        gamma_parts(format, argument, format.size_up_to(argument, format.type == DType::F64 ? 200 : 50));
    const Scaled power = extended_exp(format, parts.logarithm);
    const Value<> significand =
        select(parts.divides, power.significand / parts.factor, power.significand * parts.factor);
    const Value<> size = format.bits(Scaled{opaque(significand), power.exponent}.rounded(format));
    const Value<bool> undefined =
        parts.at_pole || isnan(argument) || format.bits(argument) == (format.sign | format.infinity);
    return select(undefined, format.nan,
                  select(format.magnitude_bits(argument) == 0, format.infinity, size) | parts.sign);
  });
}

Value<> lgamma_of(const Operand& x) {
  return apply_elementary("lgamma", x, [](const FloatFormat& format, const Value<>& argument) {
    const GammaParts parts = gamma_parts(format, argument, abs(argument));
    // Between the negative poles the two logarithms nearly cancel.
    const Extended term = extended_log(format, format.bits(parts.factor));
    const Value<> weight = select(parts.divides, format.number(-1), 1);
    const Value<> sum = opaque(multiply_add(weight, term.high, parts.logarithm.high)) +
                        opaque(multiply_add(weight, term.low, parts.logarithm.low));
    const Value<> ordinary = select(format.magnitude_bits(sum) == 0, 0, format.bits(sum));
    const Value<bool> infinite = parts.at_pole || isinf(argument) || format.magnitude_bits(argument) == 0;
    return select(isnan(argument), format.nan, select(infinite, format.infinity, ordinary));
  });
}

}  // namespace treadle::lang
