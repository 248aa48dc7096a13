#pragma once

#include "treadle/lang/control.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::primitives {

/// Sorts eight lists of 32-bit words at once with a bitonic network, one list in each lane of a vector. Lanes never
/// exchange words, so the network is only vector minima and maxima, which a C compiler finds without shuffles.
class LaneNetwork {
 public:
  static constexpr unsigned lanes = 8;

  /// Each list has room for that many words, a power of two from 8.
  explicit LaneNetwork(std::uint32_t room);

  Value<std::uint32_t> word(const Value<UIndex>& lane, const Value<UIndex>& k) const { return lists_[list(lane) + k]; }
  void store(const Value<UIndex>& lane, const Value<UIndex>& k, const Value<>& word) const {
    lists_.store(list(lane) + k, word);
  }

  /// Sorts the first `sizes[lane]` words of every list.
  void sort(const In<>& sizes) const;

 private:
  /// Where eight rows start in `rows_`.
  using Places = std::vector<Value<UIndex>>;
  using Comparators = std::vector<std::pair<unsigned, unsigned>>;

  // An index into a Local has 32 bits, and the C compiler makes vectors only where it can see that none wraps around.
  // These change no value that occurs, and show it that.
  Value<UIndex> list(const Value<UIndex>& lane) const { return lane % lanes * pitch_; }
  static Value<UIndex> bounded(const Value<UIndex>& place) { return place & 0xffffff; }

  void sort_rows(const Value<UIndex>& used, const Value<UIndex>& padded) const;
  void exchange(const Places& from, const Places& to, const Comparators& comparators) const;

  std::uint32_t pitch_;
  InOut<std::uint32_t> lists_;
  InOut<std::uint32_t> rows_;  ///< The lists transposed: row k has word k of each.
  InOut<std::uint32_t> held_;  ///< Eight rows, which the compiler keeps in registers.
};

}  // namespace treadle::primitives
