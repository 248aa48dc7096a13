#include "treadle/algorithms/random/philox.hpp"

#include <cmath>
#include <numbers>

#include "lang/math/logarithm.hpp"
#include "lang/math/shortcuts.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::random {
namespace {

using Key = const Value<std::uint32_t>&;
using Counter = const Value<std::uint64_t>&;

Value<std::uint64_t> whole(const Bits& bits) {
  return cast<std::uint64_t>(bits.high) << 32 | cast<std::uint64_t>(bits.low);
}

/// Of an f32 or f64: a word of its width from each of two independent draws.
std::pair<Value<>, Value<>> two_words(Key key, Counter counter, DType type) {
  const Bits bits = philox(key, counter);
  if (type == DType::F32) return {bits.high, bits.low};
  return {whole(bits), whole(philox(~key, counter))};
}

/// -ln(u) for u in (0, 1]. Small values of u keep all the word's bits, which is what makes the tails long.
Value<> negative_log(const Value<>& word, DType type) {
  const double unit = std::ldexp(1.0, -static_cast<int>(bits_of(type)));
  const Value<> u = multiply_add(cast(word, type), unit, unit / 2);
  return abs(lang::log_of_normal(lang::FloatFormat(type), u));
}

/// Of what negative_log() gives, which is 0 or so far above the subnormals that the addition changes nothing.
Value<> root_of(const Value<>& x) {
  const auto by_reciprocal = [](const Value<>& own) -> lang::Shortcut {
    return {Value<bool>(true), own * fast::rsqrt(own + 0x1p-100F)};
  };
  const auto exactly = [](const lang::FloatFormat& /*format*/, const Value<>& own) { return sqrt(own); };
  return lang::with_shortcut(by_reciprocal, exactly)(lang::FloatFormat(x.type()), x);
}

}  // namespace

Bits philox(Key key, Counter counter) {
  constexpr std::uint32_t multiplier = 0xd256d193;
  constexpr std::uint32_t key_step = 0x9e3779b9;
  Bits bits = {cast<std::uint32_t>(counter), cast<std::uint32_t>(counter >> 32)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const Value<std::uint64_t> product = cast<std::uint64_t>(bits.low) * multiplier;
    bits = {cast<std::uint32_t>(product >> 32) ^ (key + round * key_step) ^ bits.high, cast<std::uint32_t>(product)};
  }
  return bits;
}

Value<> uniform_at(Key key, Counter counter, DType type) {
  const Bits bits = philox(key, counter);
  if (type == DType::F64) return cast<double>(whole(bits) >> 11) * 0x1p-53;
  const int narrow_digits = type == DType::F16 ? 11 : 8;
  const int digits = type == DType::F32 ? 24 : narrow_digits;
  return cast(cast<float>(bits.high >> (32 - digits)) * std::ldexp(1.0, -digits), type);
}

// Box and Muller's way. The sine of half a turn about 0 is spread as that of a whole turn is, and needs no reduction.
Value<> normal_at(Key key, Counter counter, DType type) {
  const lang::RelaxedScope relaxed;
  const DType working = lang::working_type(type);
  const auto [first, second] = two_words(key, counter, working);
  const Value<> signed_word = cast(second, integer_type(size_of(working), true));
  const Value<> angle = cast(signed_word, working) * std::ldexp(std::numbers::pi, -static_cast<int>(bits_of(working)));
  const auto coefficient = [](int n) {
    return (n % 2 == 0 ? 1 : -1) * std::numbers::sqrt2 * lang::taylor_coefficient(1, 2 * n + 1);
  };
  const Value<> sine = angle * lang::power_series(angle * angle, 2.47, 0, coefficient);
  return cast(root_of(negative_log(first, working)) * sine, type);
}

Value<> exponential_at(Key key, Counter counter, DType type) {
  const lang::RelaxedScope relaxed;
  const DType working = lang::working_type(type);
  return cast(negative_log(two_words(key, counter, working).first, working), type);
}

// The whole part of (most + 1) times a fraction of 64 bits, or of 128.
Value<std::uint64_t> integer_at(Key key, Counter counter, Counter most, bool wide) {
  const Value<std::uint64_t> upper = whole(philox(key, counter));
  const Value<std::uint64_t> range = most + 1;
  if (!wide) return multiply_high(upper, range);
  const Value<std::uint64_t> middle = upper * range;
  const Value<bool> carries = middle + multiply_high(whole(philox(~key, counter)), range) < middle;
  return select(range == 0, upper, multiply_high(upper, range) + cast<std::uint64_t>(carries));
}

}  // namespace treadle::random
