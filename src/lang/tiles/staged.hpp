#pragma once

#include "lang/tiles/distribution.hpp"

namespace treadle::tiles {

/// A tile in Shared memory, by rows, or the transpose of one.
class Staged {
 public:
  /// Allocates room for `stages` tiles, and refers to the first.
  Staged(DType type, Sides sides, unsigned stages, const Where& where);

  Staged at_stage(const Word& stage) const;
  Staged transposed() const;

  Sides sides() const { return is_transposed ? Sides{stored_.columns, stored_.rows} : stored_; }
  Value<> operator()(const Word& row, const Word& column) const {
    return items[place(is_transposed ? column : row, is_transposed ? row : column)];
  }
  /// The thread's items of it, when it is broadcast to those sides.
  Tuple read(Sides wanted, const Where& where) const;

  /// The index of an item, by its row and column as stored. Each aligned run of 16 bytes is consecutive.
  Word place(const Word& row, const Word& column) const;

  /// Whether the memory still holds the tile. A pipeline refills it at its next take(), which may also be one that is
  /// traced later in a loop that is open now.
  bool is_current() const;

  InOut<> items;
  std::shared_ptr<const std::uint32_t> last_take;  ///< Of its pipeline, if it has one.
  std::uint32_t own_take = 0;
  bool is_transposed = false;

 private:
  Sides stored_;
  Word first_ = 0;
};

}  // namespace treadle::tiles
