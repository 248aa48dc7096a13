#pragma once

#include <bit>

#include "treadle/lang/arguments.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle::primitives {

/// A size as an argument of traced code that divides by it. A division takes dozens of instructions, so below 2^31 it
/// is a product with a rounded-up reciprocal instead (Granlund and Montgomery, 1994).
class Divisor {
 public:
  struct Parts {
    Value<UIndex> quotient;
    Value<UIndex> remainder;
  };

  /// No dividend is above `most`.
  Divisor(std::uint64_t size, std::uint64_t most) {
    if (size <= 1) return;
    numbers_ = {Param::uindex(size)};
    if ((size | most) >> 31 != 0) return;
    const auto bits = static_cast<std::uint32_t>(std::bit_width(size - 1));
    numbers_.emplace_back(static_cast<std::uint32_t>((1ULL << (31 + bits)) / size + 1));
    numbers_.emplace_back(bits - 1);
  }

  Value<UIndex> get() const { return numbers_.empty() ? Value<UIndex>(1) : Value<UIndex>(numbers_[0].get()); }

  Parts divide(const Value<UIndex>& dividend) const {
    if (numbers_.empty()) return {dividend, 0};
    const Value<UIndex> quotient =
        numbers_.size() == 1
            ? dividend / get()
            : cast<UIndex>(multiply_high(cast<std::uint32_t>(dividend), numbers_[1].get()) >> numbers_[2].get());
    return {quotient, dividend - quotient * get()};
  }

  template <class Call>
  void add_to(Call& call) const {
    call.with(numbers_);
  }

 private:
  std::vector<Param> numbers_;  ///< None for 1. Otherwise the size, and then perhaps the multiplier and the shift.
};

}  // namespace treadle::primitives
