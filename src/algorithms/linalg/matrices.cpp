#include "treadle/algorithms/linalg/matrices.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::linalg {

Matrices Matrices::row_major(const Buffer<>& items, std::uint64_t rows, std::uint64_t columns, bool is_complex) {
  Matrices all = {items, is_complex, rows, columns, static_cast<std::int64_t>(columns)};
  const std::uint64_t each = rows * columns;
  if (each != 0) all.batch = {{items.size() / all.parts() / each, static_cast<std::int64_t>(each)}};
  return all;
}

std::uint64_t Matrices::count() const {
  std::uint64_t product = 1;
  for (const Axis& axis : batch) product *= axis.side;
  return product;
}

Matrices Matrices::transposed() const {
  Matrices flipped = *this;
  std::swap(flipped.rows, flipped.columns);
  std::swap(flipped.row_stride, flipped.column_stride);
  return flipped;
}

Matrices Matrices::adjoint() const {
  Matrices flipped = transposed();
  flipped.is_conjugated = is_complex && !is_conjugated;
  return flipped;
}

Matrices Matrices::block(std::uint64_t row, std::uint64_t column, std::uint64_t height, std::uint64_t width) const {
  Matrices part = *this;
  part.offset += static_cast<std::int64_t>(row) * row_stride + static_cast<std::int64_t>(column) * column_stride;
  part.rows = height;
  part.columns = width;
  return part;
}

void Matrices::check(std::string_view caller) const {
  if (batch.empty()) throw ArgumentError(concat(caller, ": a batch has at least one axis"));
  if (rows == 0 || columns == 0 || count() == 0) return;
  std::int64_t least = offset;
  std::int64_t most = offset;
  bool overflows = false;
  const auto extend = [&](std::uint64_t side, std::int64_t stride) {
    std::int64_t reach = 0;
    std::int64_t& end = stride < 0 ? least : most;
    overflows |= __builtin_mul_overflow(side - 1, stride, &reach) || __builtin_add_overflow(end, reach, &end);
  };
  extend(rows, row_stride);
  extend(columns, column_stride);
  for (const Axis& axis : batch) extend(axis.side, axis.stride);
  if (overflows || least < 0 || static_cast<std::uint64_t>(most) >= items.size() / parts()) {
    throw ArgumentError(concat(caller, ": ", count(), " matrices of ", rows, " by ", columns,
                               " with these strides do not fit a buffer of ", items.size() / parts(), " items"));
  }
}

}  // namespace treadle::linalg
