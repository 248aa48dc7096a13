#include "algorithms/image/soft_double.hpp"

#include "treadle/lang/control.hpp"

namespace treadle::image::soft_double {
namespace {

constexpr std::uint64_t sign_bit = 1ULL << 63;
constexpr std::uint64_t leading_one = 1ULL << 52;
constexpr std::uint64_t infinity = sign_bit - leading_one;
constexpr std::uint64_t quiet_nan = infinity | (leading_one >> 1);

Value<> magnitude(const Value<>& x) { return x & (sign_bit - 1); }
Value<> as_long(const Operand& x) { return cast<std::uint64_t>(x); }

/// The magnitude is significand * 2^exponent.
struct Unpacked {
  explicit Unpacked(const Value<>& x)
      : significand(select(magnitude(x) < leading_one, 0, (x & (leading_one - 1)) | leading_one)),
        exponent(cast<std::int32_t>(magnitude(x) >> 52) - 1075) {}

  Value<> significand;
  Value<> exponent;
};

/// Rounds significand * 2^exponent. An inexact significand has at least 55 bits, and its lowest one set.
Value<> rounded(const Value<>& sign, const Value<>& significand, const Value<>& exponent) {
  const Value<> shift = leading_zeros(significand);
  const Value<> aligned = significand << shift;
  const Value<> field = exponent - cast<std::int32_t>(shift) + 1086;
  const Value<> kept = aligned >> 11;
  const Value<bool> rounds_up = (aligned & 0x7ff) + (kept & 1) > 0x400;
  // The leading one, and a carry from rounding, add to the exponent's field.
  const Value<> bits = minimum((as_long(minimum(field, 2047) - 1) << 52) + kept + as_long(rounds_up), infinity);
  return sign | select(significand == 0 || field < 1, 0, bits);
}

}  // namespace

Value<> from_integer(const Value<>& integer) {
  const Value<> bits = as_long(is_signed(integer.type()) ? Value<>(cast<std::int64_t>(integer)) : integer);
  const Value<> sign = is_signed(integer.type()) ? bits & sign_bit : as_long(0);
  return rounded(sign, select(sign == 0, bits, 0 - bits), cast<std::int32_t>(0));
}

Value<> to_integer(const Value<>& x, DType type) {
  const Unpacked number(x);
  const Value<> size = select(number.exponent < 0, number.significand >> as_long(minimum(-number.exponent, 63)),
                              select(number.exponent > 11, ~0ULL, number.significand << as_long(number.exponent)));
  const Value<> positive = type == DType::U64 ? size : minimum(size, sign_bit - 1);
  const Value<> negative = type == DType::U64 ? as_long(0) : 0 - minimum(size, sign_bit);
  return cast(select(magnitude(x) > infinity, 0, select(x < sign_bit, positive, negative)), type);
}

Value<> negate(const Value<>& x) { return x ^ sign_bit; }

Value<> add(const Value<>& a, const Value<>& b) {
  constexpr unsigned guard_bits = 9;
  const Value<> larger = select(magnitude(a) < magnitude(b), b, a);
  const Unpacked big(larger);
  const Unpacked small(a ^ b ^ larger);
  const Value<> distance = as_long(minimum(big.exponent - small.exponent, 63));
  const Value<> guarded = small.significand << guard_bits;
  const Value<> shifted = guarded >> distance;
  const Value<> addend = shifted | as_long((shifted << distance) != guarded);
  const Value<> sum = (big.significand << guard_bits) + select((a ^ b) < sign_bit, addend, 0 - addend);
  return select(magnitude(larger) < infinity, rounded(larger & sign_bit, sum, big.exponent - guard_bits),
                select(a == negate(b), quiet_nan, larger));
}

Value<> multiply(const Value<>& a, const Value<>& b) {
  const Unpacked first(a);
  const Unpacked second(b);
  const Value<> sign = (a ^ b) & sign_bit;
  const Value<> left = first.significand << 11;
  const Value<> right = second.significand << 11;
  const Value<> product = multiply_high(left, right) | as_long(left * right != 0);
  const Value<> larger = maximum(magnitude(a), magnitude(b));
  return select(larger < infinity, rounded(sign, product, first.exponent + second.exponent + 42),
                select(product == 0, quiet_nan, sign | larger));
}

Value<> divide(const Value<>& a, const Value<>& divisor) {
  constexpr unsigned digit_bits = 10;
  constexpr unsigned digits = 6;
  const Unpacked top(a);
  const Unpacked bottom(divisor);
  Var<> quotient(as_long(0));
  Var<> remainder(top.significand);
  for_({0, digits, 1, Unroll::Never}, [&](const Value<>&) {
    const Value<> rest = remainder << digit_bits;
    const Value<> digit = rest / bottom.significand;
    quotient = (quotient << digit_bits) + digit;
    remainder = rest - digit * bottom.significand;
  });
  const Value<> sign = (a ^ divisor) & sign_bit;
  return select(magnitude(a) < infinity,
                rounded(sign, quotient | as_long(remainder != 0), top.exponent - bottom.exponent - digits * digit_bits),
                sign | magnitude(a));
}

}  // namespace treadle::image::soft_double
