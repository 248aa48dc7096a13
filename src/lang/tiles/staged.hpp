#pragma once

#include "lang/tiles/distribution.hpp"

namespace treadle::tiles {

/// A tile in Shared memory, by rows, or the transpose of one. assign_tile_layouts() chooses where each item lies.
class Staged {
 public:
  /// Allocates room for `stages` tiles, and refers to the first.
  Staged(DType type, Sides sides, unsigned stages, const Where& where);
  Staged(const InOut<>& items, Sides stored, const Word& stage) : items(items), stored_(stored), stage_(stage) {}

  /// Copies a tile that the threads hold there, between two barriers.
  void assign(const Tuple& held_items, const Where& where) const;
  /// The same into memory of its own.
  static Staged copy_of(Sides sides, const Tuple& items, bool by_columns, const Where& where);

  Staged at_stage(const Word& stage) const { return {items, stored_, stage}; }
  Staged transposed() const;

  const Word& stage() const { return stage_; }
  Sides stored() const { return stored_; }
  Sides sides() const { return is_transposed ? Sides{stored_.columns, stored_.rows} : stored_; }
  Value<> operator()(const Word& row, const Word& column) const { return items[place_of(row, column)]; }
  /// The thread's items of it, when it is broadcast to those sides.
  Tuple read(Sides wanted, const Where& where) const;

  /// The index of an item, by its row and column as stored.
  Word place(const Word& row, const Word& column) const;
  /// The same by those that the tile has.
  Word place_of(const Word& row, const Word& column) const {
    return place(is_transposed ? column : row, is_transposed ? row : column);
  }

  /// How many items of a stored row are consecutive and aligned: 16 bytes of them, unless the row is shorter.
  unsigned run() const;
  /// Shares those runs out among the workgroup, neighbours to neighbouring threads.
  using RunVisitor = std::function<void(const Word& row, const Word& column)>;
  void for_each_run(unsigned length, Unroll unroll, const RunVisitor& visit) const;

  /// Whether the memory still holds the tile. A pipeline refills it at its next take(), which may also be one that is
  /// traced later in a loop that is open now.
  bool is_current() const;

  InOut<> items;
  std::shared_ptr<const std::uint32_t> last_take;  ///< Of its pipeline, if it has one.
  std::uint32_t own_take = 0;
  bool is_transposed = false;

 private:
  Sides stored_;
  Word stage_ = 0;
};

}  // namespace treadle::tiles
