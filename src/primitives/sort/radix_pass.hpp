#pragma once

#include "primitives/sort/constant_digits.hpp"
#include "primitives/sort/digit_chain.hpp"
#include "primitives/sort/digit_table.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/tile.hpp"

namespace treadle::primitives {

/// The passes of one sort, each of which moves the items into the order of one digit.
class RadixPasses {
 public:
  /// `options` has its end_bit. Each of the first `resting_passes` writes what the next one, if any, reads, and from
  /// the third on that is what the pass before it read.
  RadixPasses(Stream& stream, const Source& items, const SortOptions& options, unsigned resting_passes);

  /// Runs the next pass. There is one writer, or one for each of an item's values, which are then written one after
  /// another.
  void run(const Function& reader, const std::vector<Function>& writers);

 private:
  struct RankedTile {
    Tuple positions;
    /// For each digit, what to add to an item's position to give its destination. A chain has yet to find those, and
    /// meanwhile this is the position of the digit's first item.
    InOut<> bases;
  };

  const RadixDigit& digit() const { return digits_[pass_]; }
  void move_in_sequence(const DigitTable& table, const Function& reader, const std::vector<Function>& writers) const;
  RankedTile rank_tile(const WorkgroupShape& workgroup, const Tile& tile, const Tuple& keys) const;
  void move_tile(const Function& reader, const std::vector<Function>& writers) const;

  Stream& stream_;
  Count count_;
  TileShape shape_;
  std::vector<RadixDigit> digits_;
  ConstantDigits constant_digits_;
  unsigned pass_ = 0;
  // One of the two gives the items' destinations.
  std::optional<DigitChain> chain_;
  std::optional<DigitTable> table_;
};

unsigned pass_count(const SortOptions& options);

/// The tile that a sort of these items takes.
TileShape sort_shape(const Device& handle, const Source& source, const SortOptions& options);

}  // namespace treadle::primitives
