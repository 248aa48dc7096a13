// Arithmetic on 64-bit integers that are held as two words.
#pragma once

#include "treadle/lang/operators.hpp"

namespace treadle::passes {

struct WordPair {
  Value<std::uint32_t> low;
  Value<std::uint32_t> high;

  WordPair(const Value<>& low, const Value<>& high) : low(low), high(high) {}
  explicit WordPair(const Tuple& words) : WordPair(words.at(0), words.at(1)) {}

  Tuple words() const { return {low, high}; }
  Value<bool> is_negative() const { return high >= 0x80000000; }

  WordPair plus(const WordPair& other) const;
  WordPair minus(const WordPair& other) const;
  WordPair times(const WordPair& other) const;
  WordPair negated_if(const Value<bool>& condition) const;
  Value<bool> less(const WordPair& other, bool with_sign) const;

  /// `count` is below 64.
  WordPair shifted_left(const Value<std::uint32_t>& count) const;
  WordPair shifted_right(const Value<std::uint32_t>& count, bool with_sign) const;

  /// The unsigned quotient or remainder. `divisor` is not 0.
  WordPair divided(const WordPair& divisor, bool remainder) const;

  /// These two are unsigned. from_float() takes a number in range.
  Value<float> to_float() const;
  static WordPair from_float(const Value<float>& number);
};

}  // namespace treadle::passes
