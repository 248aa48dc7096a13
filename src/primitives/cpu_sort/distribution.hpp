#pragma once

#include "primitives/cpu_sort/key_cells.hpp"

namespace treadle::primitives {

/// One thread's stable move of fewer than 2^32 items into buckets of ascending keys. It counts the items in many narrow
/// cells, and makes each bucket of neighbouring cells, so the buckets are of about one size even where the keys are
/// not spread evenly.
class Distribution {
 public:
  using Word = Value<std::uint32_t>;
  using CellOf = std::function<Word(const Value<UIndex>&)>;

  static constexpr unsigned most_cell_bits = 14;
  /// Two neighbouring buckets together pass the size that plan() aims at, which is at least 1/1024 of the items.
  static constexpr unsigned most_buckets = 2 * 1024 + 1;

  /// The same for at most that many items, since that size is also at least 256, or 64 for up to 2,048 items.
  static std::uint64_t buckets_at_most(std::uint64_t items) {
    return std::clamp<std::uint64_t>(items / 128 + 1, 2048 / 32 + 1, most_buckets);
  }

  /// How finely to count that many items.
  static Word cell_bits(const Word& size);

  /// `cell_of` gives the cell of the item at an index.
  Distribution(const Value<UIndex>& cells, CellOf cell_of) : cells_(cells), cell_of_(std::move(cell_of)) {}

  /// Fills counts() from the items in a range.
  void count(const Value<UIndex>& begin, const Value<UIndex>& end) const;
  const InOut<std::uint32_t>& counts() const { return counts_; }

  /// Makes the buckets from counts(), whose sum is `size`, and gives their number.
  Value<UIndex> plan(const Word& size) const;
  /// Where a bucket starts among the items. One past the last bucket, it is their number.
  Word start_of(const Value<UIndex>& bucket) const { return starts_[bucket]; }
  /// Leaves room in a cell's bucket for earlier items that another thread moves.
  void skip(const Value<UIndex>& cell, const Word& items) const;

  /// Calls `put` with the index of each item in a range and its place among the buckets.
  void move(const Value<UIndex>& begin, const Value<UIndex>& end,
            const std::function<void(const Value<UIndex>&, const Value<UIndex>&)>& put) const;

 private:
  static constexpr unsigned chunk = 256;

  /// Puts the cells of some items in `chunk_`, in a loop that can be vectorised, and gives `body` their first and
  /// number.
  void for_each_chunk(const Value<UIndex>& begin, const Value<UIndex>& end,
                      const std::function<void(const Value<UIndex>&, const Value<UIndex>&)>& body) const;

  Value<UIndex> cells_;
  CellOf cell_of_;
  InOut<std::uint32_t> chunk_ = Local<std::uint32_t>(chunk).unchecked();
  InOut<std::uint32_t> places_ = Local<std::uint32_t>(chunk).unchecked();
  InOut<std::uint32_t> counts_ = Local<std::uint32_t>(1 << most_cell_bits).unchecked();
  InOut<std::uint16_t> bucket_of_ = Local<std::uint16_t>(1 << most_cell_bits).unchecked();
  InOut<std::uint32_t> starts_ = Local<std::uint32_t>(most_buckets + 1).unchecked();
  InOut<std::uint32_t> next_ = Local<std::uint32_t>(most_buckets).unchecked();
};

}  // namespace treadle::primitives
