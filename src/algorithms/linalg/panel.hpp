// Eliminates a few columns at once, with one workgroup for each matrix.
#pragma once

#include "treadle/algorithms/linalg/factor.hpp"

namespace treadle::linalg {

inline constexpr unsigned widest_panel = 16;

/// As factor_lu() gives them.
struct Pivoting {
  Buffer<> order;
  Buffer<> pivots;
};

/// Factors `width` columns from the diagonal item `first` down. With pivoting that is LU, and the rows are exchanged in
/// all columns; without, it is Cholesky.
void factor_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                  const std::optional<Pivoting>& pivoting);

/// Repeats a panel's exchanges of rows in the other columns.
void exchange_rows(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width, const Buffer<>& pivots);

}  // namespace treadle::linalg
