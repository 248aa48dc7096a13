#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// Adds a u64 to the one that words 2 * `index` and the next hold. Whoever wraps the low word adds the carry, so the
/// pair is right once all additions are done.
inline void add_with_carry(const InOut<>& words, const Value<>& index, const Value<>& amount) {
  const Value<> low = cast(amount, DType::U32);
  const Value<bool> wraps = words.atomic_add(2 * index, low) > ~low;
  const Value<> high = cast(amount >> 32, DType::U32) + cast(wraps, DType::U32);
  if_(high != 0, [&] { words.atomic_add(2 * index + 1, high); });
}

constexpr bool adds_atomically(DType type) { return is_integer(type) && size_of(type) >= 4; }

/// A buffer of 32-bit or 64-bit integers that any thread may add to, on any device.
class AtomicSums {
 public:
  AtomicSums(const Buffer<>& sums, const Target& target)
      : paired_(size_of(sums.type()) == 8 && !target.has_atomics64),
        words_(sums.reinterpret(paired_ ? DType::U32 : bits_type(sums.type()))) {}

  void add_to(KernelCall& call) const { call.with(words_, paired_); }

  /// The caller promises that the index is in range.
  void add(const Value<>& index, const Value<>& amount) const {
    if (paired_) return add_with_carry(words_.view().unchecked(), cast<UIndex>(index), cast(amount, DType::U64));
    words_.view().unchecked().atomic_add(index, cast(amount, words_.type()));
  }

 private:
  bool paired_;
  Buffer<> words_;
};

}  // namespace treadle::primitives
