// The kinds of cell in which a histogram keeps its sums. Each has a form in shared memory, and one for the totals.
#pragma once

#include "lang/math/two_sum.hpp"
#include "primitives/histogram/atomic_combine.hpp"
#include "primitives/histogram/atomic_sums.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {

inline InOut<> zeroed_shared_words(std::uint32_t count, std::uint32_t threads) {
  const InOut<> words = Shared<>(DType::U32, count).unchecked();
  for_({local_index(), count, threads}, [&](const Value<>& k) { words.store(k, 0); });
  return words;
}

inline Value<> read_word_pair(const InOut<>& words, const Value<>& place) {
  return unpack_words({words[2 * place], words[2 * place + 1]}, DType::U64, 1)[0];
}

/// Sums of integers, for which every device has atomics on words.
class AddedCells {
 public:
  static constexpr std::string_view kernel_name = "histogram";

  AddedCells(DType amount_type, const Buffer<>& totals, const Target& target)
      : type_(amount_type), totals_(totals, target) {}

  void add_to(KernelCall& call) const { call.with(totals_); }

  Scalar identity() const { return {type_, 0}; }
  static Value<> combine(const Value<>& a, const Value<>& b) { return a + b; }
  void add_to_total(const Value<>& bin, const Value<>& amount) const { totals_.add(bin, amount); }

  InOut<> shared(std::uint32_t count, std::uint32_t threads) const {
    return zeroed_shared_words(count * (size_of(type_) / 4), threads);
  }

  Value<> read(const InOut<>& words, const Value<>& place) const {
    return size_of(type_) == 4 ? Value<>(words[place]) : read_word_pair(words, place);
  }

  void add(const InOut<>& words, const Value<>& place, const Value<>& amount) const {
    if (size_of(type_) == 8) return add_with_carry(words, place, amount);
    words.atomic_add(place, amount);
  }

 private:
  DType type_;
  AtomicSums totals_;
};

/// The same for any operation that commutes.
class CombinedCells {
 public:
  static constexpr std::string_view kernel_name = "combine_in_bins";

  CombinedCells(const Buffer<>& totals, const TypedMonoid& op)
      : op_(op), totals_(totals.reinterpret(bits_type(totals.type()))) {}

  void add_to(KernelCall& call) const { call.with(totals_, op_); }

  Scalar identity() const { return op_.identity[0]; }
  Value<> combine(const Value<>& a, const Value<>& b) const { return op_({a}, {b})[0]; }
  void add_to_total(const Value<>& bin, const Value<>& amount) const { add(totals_.view().unchecked(), bin, amount); }

  InOut<> shared(std::uint32_t count, std::uint32_t threads) const {
    const InOut<> cells = Shared<>(totals_.type(), count).unchecked();
    for_({local_index(), count, threads},
         [&](const Value<>& k) { cells.store(k, Scalar(cells.type(), identity().bits)); });
    return cells;
  }

  Value<> read(const InOut<>& cells, const Value<>& place) const { return bitcast(cells[place], identity().type); }

  void add(const InOut<>& cells, const Value<>& place, const Value<>& amount) const {
    combine_atomically(cells, place, amount, op_);
  }

 private:
  const TypedMonoid& op_;
  Buffer<> totals_;
};

/// Sums of f64, whose totals take the device's own atomic addition.
class DoubleCells : public CombinedCells {
 public:
  DoubleCells(const Buffer<>& totals, const TypedMonoid& sum) : CombinedCells(totals, sum), totals_(totals) {}

  void add_to(KernelCall& call) const { call.with(totals_); }
  void add_to_total(const Value<>& bin, const Value<>& amount) const {
    totals_.view().unchecked().atomic_add(bin, amount);
  }

 private:
  Buffer<> totals_;
};

/// Sums with about 48 bits of precision, for a device that has no atomics on f64. A sum is a pair of f32 in a u64: the
/// rounded sum, and then the error of that rounding. Each of the two is a cell of its own for combine_atomically().
class CompensatedCells {
 public:
  static constexpr std::string_view kernel_name = "compensated_sum_in_bins";

  /// `sum` is that of f32.
  CompensatedCells(const Buffer<>& totals, const TypedMonoid& sum)
      : sum_(sum), totals_(totals.reinterpret(DType::U32)) {}

  static Value<> packed(const Tuple& pair) { return unpack_words(pack_words(pair), DType::U64, 1)[0]; }
  static Tuple unpacked(const Value<>& sum) { return unpack_words(pack_words({sum}), DType::F32, 2); }

  /// The exact sum of the rounded parts, with both errors folded back in.
  static Tuple add_pairs(const Tuple& a, const Tuple& b) {
    const auto [rough, lost] = lang::two_sum(a[0], b[0]);
    const Value<> error = lost + (a[1] + b[1]);
    const Value<> sum = select(isfinite(error), rough + error, rough);
    return {sum, select(isfinite(sum), error - (sum - rough), 0)};
  }

  void add_to(KernelCall& call) const { call.with(totals_); }

  static Scalar identity() { return {DType::U64, 0}; }
  static Value<> combine(const Value<>& a, const Value<>& b) { return packed(add_pairs(unpacked(a), unpacked(b))); }

  // A total may take so many additions that the sum of their errors would itself stop growing, so each addition moves
  // the error so far into the rounded part.
  void add_to_total(const Value<>& bin, const Value<>& amount) const {
    const InOut<> words = totals_.view().unchecked();
    const Value<UIndex> place = cast<UIndex>(bin);
    const Tuple pair = unpacked(amount);
    add(words, place, packed({pair[0], pair[1] + bitcast<float>(words.atomic_exchange(2 * place + 1, 0))}));
  }

  static InOut<> shared(std::uint32_t count, std::uint32_t threads) { return zeroed_shared_words(2 * count, threads); }
  static Value<> read(const InOut<>& words, const Value<>& place) { return read_word_pair(words, place); }

  void add(const InOut<>& words, const Value<>& place, const Value<>& amount) const {
    const Tuple pair = unpacked(amount);
    Var<> error(pair[1]);
    combine_atomically(words, 2 * place, pair[0], sum_.identity[0], [&](const Value<>& cell, const Value<>& held) {
      const Tuple both = add_pairs({cell, Value<>(0.0F)}, {held, error.get()});
      error = both[1];
      return both[0];
    });
    if_(error != 0, [&] { combine_atomically(words, 2 * place + 1, error.get(), sum_); });
  }

 private:
  const TypedMonoid& sum_;
  Buffer<> totals_;
};

}  // namespace treadle::primitives
