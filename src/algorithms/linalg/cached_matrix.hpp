// The inner loop of every product on the CPU. Its operands are first copied to a workgroup's Shared memory, which is
// the core's cache there, and a block of the result stays in vector registers for the whole depth.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {

/// The sums that are held in registers.
struct RegisterBlock {
  /// For items of `parts` values of a summed_type().
  RegisterBlock(DType type, unsigned parts);

  unsigned rows;
  unsigned columns;
};

/// A matrix in Shared memory, with unspecified contents.
class CachedMatrix {
 public:
  CachedMatrix(const Item& like, unsigned rows, unsigned columns);

  Item at(const Position& row, const Position& column) const { return items_[place(row, column)]; }
  void store(const Position& row, const Position& column, const Item& item) const {
    items_.store(place(row, column), item);
  }
  /// Zeros a range of rows, in a range of columns.
  void clear(const Position& top, const Position& bottom, const Position& left, const Position& right) const;
  /// A view of the same items.
  CachedMatrix transposed() const;

  /// Adds a b to its first rows and columns, which are rounded up to whole blocks. It must have defined items that far,
  /// and so must the columns of `b`. Only `a` may be transposed.
  void add_product(const CachedMatrix& a, const CachedMatrix& b, const Position& rows, const Position& columns,
                   const Position& depth) const;

 private:
  Position place(const Position& row, const Position& column) const { return row * row_step_ + column * column_step_; }

  std::vector<DType> types_;
  unsigned row_step_;
  unsigned column_step_ = 1;
  SharedTuples items_;
};

}  // namespace treadle::linalg
