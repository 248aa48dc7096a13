// Matrices as the tile level reads them.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/lang/tiles.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::linalg {

/// Whether each row is consecutive and starts at a multiple of 16 bytes, as the fast copies of tiles need.
bool has_aligned_rows(const Matrices& matrices);

/// A copy that has such rows, as items of `type`. Zeros lengthen its rows to whole runs of 16 bytes.
Matrices with_aligned_rows(Stream& stream, const Matrices& matrices, DType type);

/// Real matrices whose rows are consecutive, as a tensor that has windows.
class MatrixWindows {
 public:
  explicit MatrixWindows(const Matrices& matrices);
  void add_to(KernelCall& call) const { call.with(items_, offset_, axes_, places_in_batch_); }

  DType type() const { return items_.type(); }
  /// The coordinates of one matrix of the batch. They take divisions, which are best kept out of loops.
  Tuple place_of(const Position& matrix) const;
  /// In the matrix at such a place. It has zeros from row `rows` on, if that is given.
  tiles::Window window(const Tuple& place, const Value<Index>& row, const Value<Index>& column, tiles::Sides sides,
                       const std::optional<Position>& rows = {}) const;

 private:
  Buffer<> items_;
  Param offset_;
  /// Each axis's length and stride, but for the columns' stride. An axis that only repeats a matrix is left out.
  std::vector<Param> axes_;
  std::vector<Param> places_in_batch_;  ///< For each axis of the batch: how many matrices one step along it passes.
};

}  // namespace treadle::linalg
