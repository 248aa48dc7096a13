#include "lang/math/extended.hpp"

#include <cmath>
#include <numbers>

#include "lang/math/fits.hpp"
#include "lang/math/logarithm.hpp"

namespace treadle::lang {

Extended split_digits(const FloatFormat& format, const Value<>& x) {
  const int dropped = (format.fraction_bits + 2) / 2;
  const Value<> high = format.from_bits(format.bits(x) & (format.sign | (format.sign - (1ULL << dropped))));
  return {high, opaque(x - high)};
}

Extended extended_product(const FloatFormat& format, const Value<>& a, const Extended& b) {
  const Extended parts = split_digits(format, a);
  return {opaque(parts.high * b.high), opaque(multiply_add(parts.low, b.high, opaque(a * b.low)))};
}

// ln(1 + f) = 2 atanh(s) + 2 atanh(d), where s is near f / (2 + f) but short, and d makes up for that.
Extended extended_log(const FloatFormat& format, const Value<>& magnitude) {
  const NearOne reduced = reduce_to_near_one(format, magnitude);
  const Value<>& f = reduced.excess;
  const Value<> exponent = cast(reduced.exponent, format.type);
  const std::array<double, 2> ln2 = ln2_bits.split(format);
  const Value<> s = split_digits(format, opaque(f / opaque(f + 2))).high;
  const Value<> square = opaque(s * s);
  const Value<> series = opaque(power_series(square, 0.034, 1, [](int n) { return 2.0 / (2 * n + 3); }));
  Extended result;
  strictly([&] {
    const Extended f_parts = split_digits(format, f);
    const Value<> shortfall = multiply_add(-s, f_parts.low, multiply_add(-s, f_parts.high, multiply_add(s, -2, f)));
    Value<> d = shortfall / multiply_add(-s, f, f + 2);
    if (format.type == DType::F64) d = multiply_add(d * d, d * (1.0 / 3), d);
    const Value<> cube = s * square;
    const Value<> small = multiply_add(exponent, ln2[1], multiply_add(cube, square * series, d + d));
    const Value<> rough = multiply_add(exponent, ln2[0], multiply_add(s, 2, multiply_add(cube, 2.0 / 3, small)));
    result.high = split_digits(format, rough).high;

    // The term 2/3 s^3 is too large to round, so the part of it that `high` holds is taken off first.
    const Value<> held = multiply_add(s, -2, multiply_add(exponent, -ln2[0], result.high));
    const Extended square_parts = split_digits(format, square);
    const Value<> cube_left = multiply_add(s, square_parts.low, multiply_add(s, square_parts.high, held * -1.5));
    result.low = multiply_add(cube_left, 2.0 / 3, small);
  });
  return result;
}

// Only the last sum rounds by much, so a result that the format holds comes out exact.
Scaled extended_exp(const FloatFormat& format, const Extended& x) {
  const NearestInteger whole = format.nearest_integer(opaque(x.high + x.low), std::numbers::log2e);
  const std::array<double, 2> ln2 = ln2_bits.split(format);
  const Value<> high = opaque(multiply_add(whole.number, -ln2[0], x.high));
  const Value<> low = opaque(multiply_add(whole.number, -ln2[1], x.low));
  const Value<> rest = opaque(high + low);
  const Value<> tail = fits::exp(rest);
  Value<> significand;
  strictly([&] {
    const Value<> leading = 1 + rest;
    significand = leading + multiply_add(rest * rest, tail, (high - (leading - 1)) + low);
  });
  return {significand, whole.bits};
}

}  // namespace treadle::lang
