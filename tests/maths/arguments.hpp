// Where maths functions go wrong: special values, the places where a method changes or cancels, and random numbers of
// every size.
#pragma once

#include <random>

#include "maths/functions.hpp"

namespace functions {

inline constexpr int random_rounds = 8000;

template <class T>
class Draws {
 public:
  /// From -1 to 1.
  Exact uniform() { return std::ldexp(static_cast<Exact>(generator_()), -63) - 1; }
  /// Any bits, with `dropped` of the highest cleared.
  T pattern(unsigned dropped = 0) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T number = std::bit_cast<T>(static_cast<Bits>(static_cast<Bits>(generator_()) >> dropped));
    return std::isnan(number) ? std::copysign(std::numeric_limits<T>::quiet_NaN(), number) : number;
  }
  /// Of any size from the last place of 1 up to 1.
  Exact small() { return std::ldexp(uniform(), -static_cast<int>(generator_() % std::numeric_limits<T>::digits)); }

 private:
  std::mt19937_64 generator_{1};  // NOLINT(bugprone-random-generator-seed)
};

/// Each number, its two neighbours, and their negatives.
template <class T>
std::vector<T> around(const std::vector<Exact>& numbers) {
  std::vector<T> all;
  for (const Exact exact : numbers) {
    const auto x = static_cast<T>(exact);
    for (const T near : {x, std::nextafter(x, T{0}), std::nextafter(x, std::numeric_limits<T>::infinity())}) {
      all.insert(all.end(), {near, -near});
    }
  }
  return all;
}

template <class T>
Arguments<T> single_arguments() {
  using Limits = std::numeric_limits<T>;
  // The last two are the f32 and the f64 that are nearest to a multiple of pi/2.
  std::vector<Exact> marks = {
      0, INFINITY, NAN, 1e-8L, 0.625, 1000, 1e5, 6144, 0x1.8p26, 0x1.f37c8ap95, 0x1.6ac5b262ca1ffp849};
  for (int exponent = Limits::min_exponent - Limits::digits - 2; exponent <= Limits::max_exponent + 1; ++exponent) {
    marks.insert(marks.end(),
                 {std::ldexp(1.0L, exponent), exponent * std::numbers::ln2_v<Exact>, exponent * 0.5L, exponent * 1.0L});
  }
  for (int k = 1; k < 4200; ++k) marks.push_back(k * pi / 2);

  std::vector<T> x = around<T>(marks);
  Draws<T> draws;
  for (int round = 0; round < random_rounds; ++round) {
    x.insert(x.end(), {draws.pattern(), draws.pattern(round % Limits::digits), static_cast<T>(draws.small()),
                       static_cast<T>(1 + draws.small())});
    for (const Exact reach : {1.0L, 3.0L, 30.0L, 1.2L * Limits::max_exponent, 0x1p27L})
      x.push_back(static_cast<T>(draws.uniform() * reach));
  }
  return {x, x};
}

template <class T>
Arguments<T> paired_arguments() {
  using Limits = std::numeric_limits<T>;
  Arguments<T> pairs;
  const std::vector<T> marks =
      around<T>({0, Limits::min(), 0.5, 1, 2, 2.5, 3, 1 / Limits::epsilon(), 2 / Limits::epsilon(), INFINITY, NAN});
  for (const T x : marks) {
    for (const T y : marks) pairs.add(x, y);
  }
  Draws<T> draws;
  for (int round = 0; round < random_rounds; ++round) {
    const T any = draws.pattern();
    const T tiny = draws.pattern(round % Limits::digits);
    pairs.add(any, draws.pattern());
    pairs.add(any, any * draws.uniform());
    pairs.add(tiny, tiny * draws.uniform());
    pairs.add(4 * draws.uniform(), 4 * draws.uniform());
    pairs.add(8 * draws.uniform(), std::round(60 * draws.uniform()));
    // Powers of every size that the type holds, and a little beyond.
    for (const Exact base : {std::abs(Exact{any}), 1 + draws.small(), 1.1L + 0.5L * draws.uniform()}) {
      pairs.add(base, 1.2L * Limits::max_exponent * draws.uniform() / std::log2(base));
    }
  }
  return pairs;
}

}  // namespace functions
