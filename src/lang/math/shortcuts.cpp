#include "lang/math/shortcuts.hpp"

#include <cmath>
#include <numbers>

#include "lang/math/fits.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

const FloatFormat single(DType::F32);

Value<> either(const FloatFormat& format, const std::function<Shortcut()>& shortcut,
               const std::function<Value<>()>& core) {
  if (format.type != DType::F32) return core();
  Var<float> result(0);
  Var<bool> is_left(true);
  branch(ir::Likelihood::Shortcut, Value<bool>(true), [&] {
    const Shortcut found = shortcut();
    result = format.from_bits(found.result);
    is_left = !found.holds;
  });
  branch(ir::Likelihood::AfterShortcut, is_left, [&] { result = format.from_bits(core()); });
  return result.get();
}

Value<bool> is_below(const Value<>& x, double limit) { return abs(x) < limit; }

/// Whether bits lie from `first` to before `end`, and `also` holds. Where the items of a run share `also`, each is left
/// with one comparison; a GPU has few registers for conditions, and is slow to combine them.
Value<bool> is_among(const Value<>& bits, std::uint64_t first, std::uint64_t end, const Value<bool>& also) {
  return bits - first < select(also, cast(end - first, bits.type()), 0);
}

/// A constant's f32, and what that lacks.
std::array<double, 2> in_two_parts(double constant) {
  const auto leading = static_cast<float>(constant);
  return {leading, constant - leading};
}

/// The bits of the sine of |x| and so many more quarter turns.
Value<> sine_of_size(const Value<>& x, unsigned quarters_ahead) {
  const NearestInteger quarters = single.nearest_integer(abs(x), 2 / std::numbers::pi);
  Value<> rest = abs(x);
  for (const int first : {0, 24, 48})
    rest = opaque(multiply_add(quarters.number, -half_pi_bits.piece(first, 24), rest));
  const Value<> square = rest * rest;
  const Value<> turned = quarters.bits + quarters_ahead;
  const Value<> size = select((turned & 1) == 0, multiply_add(rest * square, fits::sin.in_view(square), rest),
                              multiply_add(square, fits::cos.in_view(square), 1));
  return single.bits(size) ^ ((turned << 30) & single.sign);
}

}  // namespace

Core with_shortcut(Shortcut (*shortcut)(const Value<>&), const Core& core) {
  return [=](const FloatFormat& format, const Value<>& x) {
    return either(format, [&] { return shortcut(x); }, [&] { return core(format, x); });
  };
}

BinaryCore with_shortcut(Shortcut (*shortcut)(const Value<>&, const Value<>&), const BinaryCore& core) {
  return [=](const FloatFormat& format, const Value<>& x, const Value<>& y) {
    return either(format, [&] { return shortcut(x, y); }, [&] { return core(format, x, y); });
  };
}

// A reciprocal that is right to the last place, and one correction of the product, round as a division does.
Value<> shared_quotient(const Value<>& a, const Value<>& b) {
  if (a.type() != DType::F32) return a / b;
  // Whether |x| is within so many powers of two of 1. Doubling its bits drops the sign and puts the exponent on top.
  const auto is_within = [](const Value<>& x, std::uint64_t exponent, const Value<bool>& also) {
    return is_among(single.bits(x) * 2, (single.bias - exponent) << 24, (single.bias + exponent) << 24, also);
  };
  const auto shortcut = [&] {
    const Value<> rough = opaque(fast::divide(1, b));
    const Value<> reciprocal = opaque(multiply_add(rough, opaque(multiply_add(-b, rough, 1)), rough));
    const Value<> quotient = opaque(a * reciprocal);
    return Shortcut{is_within(a, 64, is_within(b, 40, true)),
                    multiply_add(reciprocal, multiply_add(-b, quotient, a), quotient)};
  };
  return either(single, shortcut, [&] { return a / b; });
}

Shortcut short_sin(const Value<>& x) { return {is_below(x, 4096), sine_of_size(x, 0) ^ single.sign_bit(x)}; }

Shortcut short_cos(const Value<>& x) { return {is_below(x, 4096), sine_of_size(x, 1)}; }

Shortcut short_exp(const Value<>& x) {
  const Value<> power = opaque(x * std::numbers::log2e);
  const auto [leading, trailing] = in_two_parts(std::numbers::ln2);
  const Value<> lost = multiply_add(power, -trailing, opaque(multiply_add(power, -leading, x)));
  const Value<> rough = fast::exp2(power);
  return {is_below(x, 64), multiply_add(rough, lost, rough)};
}

Shortcut short_tanh(const Value<>& x) {
  const Value<> size = abs(x);
  const Value<> large = multiply_add(fast::divide(1, fast::exp2(size * (2 * std::numbers::log2e)) + 1), -2, 1);
  const Value<> square = x * x;
  const Value<> small = multiply_add(square * fits::tanh.in_view(square), size, size);
  return {true, single.bits(select(is_below(x, 0.625), small, large)) | single.sign_bit(x)};
}

// log2(x) is found in two parts, from ln(m) = s + s^3 / 12 + ... with s = 2 (m - 1) / (m + 1). Whole powers are left to
// the long form, which gives exact ones exactly.
Shortcut short_pow(const Value<>& x, const Value<>& y) {
  const Value<> shifted = single.bits(x) - single.bits(std::numbers::sqrt2 / 2);
  const Value<> whole = cast<float>(bitcast<std::int32_t>(shifted) >> 23);
  const Value<> m = single.from_bits(single.bits(x) - (shifted & (single.sign | single.infinity)));
  const Value<> f = opaque(m - 1);
  const Value<> reciprocal = fast::divide(1, multiply_add(m, 0.5, 0.5));
  const Value<> s = opaque(f * reciprocal);
  const Value<> square = s * s;
  const Value<> series = power_series(square, 0.118, 1, [](int n) { return 1 / ((2 * n + 1) * std::pow(4.0, n)); });
  const Value<> small = multiply_add(square * s, series, opaque(multiply_add(s, f * -0.5, opaque(f - s))) * reciprocal);
  const auto [leading, trailing] = in_two_parts(std::numbers::log2e);
  const Value<> rough = opaque(multiply_add(s, leading, whole));
  const Value<> rest = opaque(
      multiply_add(small, leading, multiply_add(s, trailing, opaque(multiply_add(s, leading, opaque(whole - rough))))));
  const NearestInteger power = single.nearest_integer(y * opaque(rough + rest), 1);
  const Value<> fraction = opaque(multiply_add(y, rest, opaque(multiply_add(y, rough, -power.number))));
  const Value<> result = single.bits(multiply_add(fits::exp2.in_view(fraction), fraction, 1)) + (power.bits << 23);
  const Value<bool> suits = is_below(y, 16) && single.bits(floor(y)) != single.bits(y);
  const Value<bool> is_ordinary =
      is_among(single.bits(x), single.least_normal, single.infinity, suits) && is_below(power.number, 125);
  const Value<bool> vanishes = is_among(single.bits(x), 0, 1, suits && !single.is_negative(y));
  return {is_ordinary || vanishes, select(vanishes, 0, result)};
}

}  // namespace treadle::lang
