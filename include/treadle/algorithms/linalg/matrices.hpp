#pragma once

#include "treadle/runtime/buffer.hpp"

namespace treadle::linalg {

/// Matrices of one shape in a buffer. Strides and the offset count items, and a complex item is two of the buffer's.
struct Matrices {
  /// One axis of the batch.
  struct Axis {
    std::uint64_t side = 1;
    std::int64_t stride = 0;  ///< 0 repeats one matrix.
  };

  Buffer<> items;  ///< Shared, not copied.
  bool is_complex = false;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::int64_t row_stride = 0;  ///< From one row to the next.
  std::int64_t column_stride = 1;
  std::int64_t offset = 0;                 ///< Of the first matrix's item (0, 0).
  std::vector<Axis> batch = {Axis{1, 0}};  ///< One axis or more, the slowest first.
  bool is_conjugated = false;              ///< As it is read.

  /// As many as fill the buffer.
  static Matrices row_major(const Buffer<>& items, std::uint64_t rows, std::uint64_t columns, bool is_complex = false);

  /// How many of the buffer's items make one.
  unsigned parts() const { return is_complex ? 2 : 1; }
  /// Of the matrices in the batch.
  std::uint64_t count() const;
  /// This and the next two are views of the same items.
  Matrices transposed() const;
  /// The conjugate transpose.
  Matrices adjoint() const;
  /// The part of each matrix from item (row, column). Nothing checks that it lies within.
  Matrices block(std::uint64_t row, std::uint64_t column, std::uint64_t height, std::uint64_t width) const;
  /// Throws ArgumentError, starting with `caller`, if an item lies outside the buffer.
  void check(std::string_view caller) const;
};

}  // namespace treadle::linalg
