// Matrices as kernels see them. Sides and strides are arguments, so a new size compiles nothing.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::linalg {

/// Whether each row is whole runs of `run` consecutive items that start at multiples of it.
bool has_runs(const Matrices& matrices, unsigned run);

/// Where the items of matrices lie.
class Placing {
 public:
  explicit Placing(const Matrices& matrices);
  void add_to(KernelCall& call) const { call.with(rows_, columns_, offset_, strides_, batch_); }

  Position rows() const { return rows_.get(); }
  Position columns() const { return columns_.get(); }
  /// Of one matrix of the batch.
  Position start(const Position& matrix) const;
  /// From that start. It wraps round if a stride is negative.
  Position step(const Position& row, const Position& column) const { return row * stride(0) + column * stride(1); }

 private:
  Position stride(std::size_t axis) const;

  Param rows_;
  Param columns_;
  Param offset_;
  std::vector<std::optional<Param>> strides_;  ///< Nothing for 1, which compilers need to know to vectorise.
  std::vector<Param> batch_;                   ///< Each axis's stride and side, the fastest first.
};

/// Items come and go in their summed_type().
class MatrixArgument : public Placing {
 public:
  explicit MatrixArgument(const Matrices& matrices);
  void add_to(KernelCall& call) const;

  const Buffer<>& items() const { return items_; }
  unsigned parts() const { return parts_; }
  Item zero() const { return zero_item(summed_type(items_.type()), parts_); }

  Item load(const Position& position) const { return load_run(position, 1)[0]; }
  /// The position is a multiple of `run`.
  std::vector<Item> load_run(const Position& position, unsigned run) const;
  void store(const Position& position, const Item& item) const { store_run(position, {item}); }
  void store_run(const Position& position, const std::vector<Item>& run) const;

 private:
  Buffer<> items_;
  unsigned parts_;
  bool is_conjugated_;
};

}  // namespace treadle::linalg
