// The functions whose results are exact, made from a float's bits.
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/math/support.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

/// A float of any width as it is stored.
struct SignAndSize {
  SignAndSize(const Operand& x, DType type)
      : bits(bitcast(x.as(type), bits_type(type))), sign(bits & (1ULL << (bits_of(type) - 1))), size(bits ^ sign) {}

  Value<> bits;
  Value<> sign;
  Value<> size;
};

Value<bool> is_finite_nonzero(const FloatFormat& format, const Value<>& x) {
  return format.magnitude_bits(x) - 1 < format.infinity - 1;
}

/// An integer of any type as an i32 that scales every float as it does.
Value<std::int32_t> clamped_exponent(const Operand& exponent) {
  if (!is_integer(exponent.type())) {
    ir::reject(exponent.where, concat("ldexp: the exponent is ", name_of(exponent.type()), ", not an integer"));
  }
  constexpr int limit = 4096;
  const bool with_sign = is_signed(exponent.type());
  const Value<> low_enough =
      minimum(cast(exponent, integer_type(std::max(size_of(exponent.type()), 4U), with_sign)), limit);
  return cast<std::int32_t>(with_sign ? maximum(low_enough, -limit) : low_enough);
}

}  // namespace

Value<> round_of(const Operand& x) {
  return apply_elementary("round", x, [](const FloatFormat& format, const Value<>& argument) {
    const Value<> below = opaque(floor(abs(argument)));
    const Value<bool> up = format.magnitude_bits(opaque(abs(argument) - below)) >= format.bits(0.5);
    return format.bits(select(up, below + 1, below)) | format.sign_bit(argument);
  });
}

Value<> copysign_of(const Operand& x, const Operand& y) {
  const DType type = float_type("copysign", x, y);
  return bitcast(SignAndSize(x, type).size | SignAndSize(y, type).sign, type);
}

Value<> nextafter_of(const Operand& x, const Operand& y) {
  const DType type = float_type("nextafter", x, y);
  const SignAndSize from(x, type);
  const SignAndSize to(y, type);
  const Value<bool> grows = from.sign == to.sign && from.size < to.size;
  const Value<> next = select(from.size == 0, to.sign | 1, select(grows, from.bits + 1, from.bits - 1));
  const Value<bool> arrived = from.bits == to.bits || (from.size | to.size) == 0 || isnan(y.as(type));
  return bitcast(select(isnan(x.as(type)), from.bits, select(arrived, to.bits, next)), type);
}

Value<> ldexp_of(const Operand& x, const Operand& exponent) {
  return apply_elementary("ldexp", x, [&](const FloatFormat& format, const Value<>& argument) {
    const Unpacked parts = format.unpack(format.magnitude_bits(argument));
    const Value<> size = format.scaled_bits(parts.fraction, parts.exponent + clamped_exponent(exponent));
    return select(is_finite_nonzero(format, argument), size | format.sign_bit(argument), format.bits(argument));
  });
}

FractionAndExponent<> frexp_of(const Operand& x) {
  FractionAndExponent<> result;
  result.fraction = apply_elementary("frexp", x, [&](const FloatFormat& format, const Value<>& argument) {
    const Unpacked parts = format.unpack(format.magnitude_bits(argument));
    const Value<bool> ordinary = is_finite_nonzero(format, argument);
    result.exponent = select(ordinary, parts.exponent + 1, 0);
    return select(ordinary, (format.bits(parts.fraction) - format.least_normal) | format.sign_bit(argument),
                  format.bits(argument));
  });
  return result;
}

// Long division of the significands, by as many bits a turn as the word has to spare.
Value<> fmod_of(const Operand& x, const Operand& y) {
  return apply_elementary("fmod", x, y, [](const FloatFormat& format, const Value<>& a, const Value<>& b) {
    const Value<bool> defined = isfinite(a) && format.magnitude_bits(b) - 1 < format.infinity;
    const Value<bool> divides = defined && format.magnitude_bits(a) >= format.magnitude_bits(b);
    const Unpacked dividend = format.unpack(format.magnitude_bits(a));
    const Unpacked divisor = format.unpack(format.magnitude_bits(b));
    Var<> rest(format.significand(format.bits(dividend.fraction)));
    Var<std::int32_t> places(select(divides, dividend.exponent - divisor.exponent, 0));
    loop_([&] {
      const Value<> step = minimum(places, format.width - format.fraction_bits - 1);
      rest = (rest << step) % format.significand(format.bits(divisor.fraction));
      places -= step;
      if_(places == 0, [] { break_(); });
    });
    const Value<> size = format.scaled_bits(cast(rest, format.type), divisor.exponent - format.fraction_bits);
    return select(divides, select(rest == 0, 0, size) | format.sign_bit(a),
                  select(defined, format.bits(a), format.nan));
  });
}

}  // namespace treadle::lang

namespace treadle {

Value<bool> signbit(const Operand& x) { return lang::SignAndSize(x, lang::float_type("signbit", x, x)).sign != 0; }

}  // namespace treadle
