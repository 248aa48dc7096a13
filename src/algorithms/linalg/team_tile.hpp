// The steps of every product on tensor cores: tiles are copied into Shared memory, and teams multiply parts of them.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/lang/matrix.hpp"
#include "treadle/runtime/buffer.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::linalg {

/// Whether products of `type` go through Matrix on the device.
bool multiplies_in_teams(const DeviceProperties& device, DType type);

/// copy_async() of 16 bytes, which are zeros unless they exist.
void copy_run_or_zeros(const Out<>& to, const Word& target, const Buffer<>& from, const Position& source,
                       const std::optional<Value<bool>>& exists);

/// Tiles of 16-bit floats in Shared memory, one for each stage of a pipeline. Their sides are powers of two from 32.
class TeamTile {
 public:
  TeamTile(DType type, unsigned rows, unsigned columns, unsigned stages = 1);

  const InOut<>& items() const { return items_; }

  /// Shares a tile's runs of 8 out among a workgroup. `copy` is told where each of the thread's lies in items().
  using Copy = std::function<void(const Word& row, const Word& column, const Word& target)>;
  void fill(unsigned threads, const Word& stage, const Copy& copy) const;

  /// The Matrix from an item whose row and column are multiples of 16, or with ColumnMajor its transpose.
  Matrix load(const Word& stage, const Word& row, const Word& column, Layout layout) const;

 private:
  Word place(const Word& stage, const Word& row, const Word& column) const;

  unsigned rows_;
  unsigned columns_;
  InOut<> items_;
};

/// A team's f32 sums, as `down` by `across` matrices in registers. They start as 0.
class TeamSums {
 public:
  TeamSums(unsigned down, unsigned across);

  MatrixVar& at(unsigned row, unsigned column) { return sums_[row * across_ + column]; }

  /// Adds left(row) right(column) to each.
  void add_products(const std::function<Matrix(unsigned row)>& left,
                    const std::function<Matrix(unsigned column)>& right);

 private:
  unsigned across_;
  std::vector<MatrixVar> sums_;
};

}  // namespace treadle::linalg
