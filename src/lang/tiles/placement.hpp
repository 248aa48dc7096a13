#pragma once

#include "lang/tiles/distribution.hpp"

namespace treadle::tiles {

/// A window's place in its buffer, with all that its items share worked out once.
class Placement {
 public:
  Placement(const lang::TensorLayout& layout, const lang::MemoryRef& memory, const Tuple& corner, Sides sides);
  explicit Placement(const Window& window) : Placement(window.layout, window.memory, window.corner, window.sides) {}
  /// From what numbers() gave, which variables can hold meanwhile.
  Placement(const lang::MemoryRef& memory, const Tuple& numbers);

  Tuple numbers() const;
  /// Those of a window that holds no item.
  static Tuple numbers_of_nothing();

  Value<bool> holds(const Word& row, const Word& column) const {
    return is_in_batch_ && rows_.holds(row) && columns_.holds(column);
  }
  Value<bool> holds_all(Sides sides) const {
    return holds(0, 0) && rows_.end == sides.rows && columns_.end == sides.columns;
  }
  Value<UIndex> position(const Word& row, const Word& column) const {
    return start_ + row * rows_.stride + column * columns_.stride;
  }
  /// The same, or one that is out of range if the tensor does not hold the item.
  Value<UIndex> checked_position(const Word& row, const Word& column) const {
    return treadle::select(holds(row, column), position(row, column), items.size<UIndex>());
  }

  /// Whether each run of so many columns is consecutive and aligned, and wholly inside or outside the tensor.
  Value<bool> has_runs(unsigned run) const;
  /// The same window if it does, and otherwise one whose runs are at least aligned.
  Placement rounded_to_runs(unsigned run) const;
  /// position(), if it has runs.
  Value<UIndex> start_of_run(const Word& row, const Word& column) const { return start_ + row * rows_.stride + column; }

  InOut<> items;

 private:
  /// The tile's rows or columns that are within the tensor.
  struct Span {
    Word begin = 0;
    Word end = 1;
    Value<UIndex> stride = 0;

    Value<bool> holds(const Word& coordinate) const { return coordinate >= begin && coordinate < end; }
  };

  Value<UIndex> start_;
  Value<bool> is_in_batch_ = true;
  Span rows_;
  Span columns_;
};

/// Throws KernelError if the window is of a tensor that can only be written.
void require_readable(const Window& window);

}  // namespace treadle::tiles
