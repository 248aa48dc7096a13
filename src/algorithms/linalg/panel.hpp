// Eliminates a few columns at once, with one workgroup for each matrix.
#pragma once

#include "algorithms/linalg/items.hpp"
#include "treadle/algorithms/linalg/factor.hpp"

namespace treadle::linalg {

inline constexpr unsigned widest_panel = 16;

/// As factor_lu() gives them.
struct Pivoting {
  Buffer<> order;
  Buffer<> pivots;
};

/// The item's magnitude and its row. NaN counts as infinite, or else a 0 would be chosen and the matrix seem singular.
Tuple pivot_candidate(const Item& item, const Word& row);
/// The larger candidate is better, and of equal ones the earlier.
Tuple better_pivot(const Tuple& a, const Tuple& b);
Tuple no_pivot(DType type);

/// The most columns that factor_panel() takes from the diagonal item `first` on.
unsigned panel_width(const DeviceProperties& device, const Matrices& a, std::uint64_t first, bool pivots);

/// Factors `width` columns from the diagonal item `first` down. With pivoting that is LU, and the rows are exchanged in
/// all columns; without, it is Cholesky.
void factor_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                  const std::optional<Pivoting>& pivoting);

struct HeldShape {
  unsigned threads;
  unsigned rows;  ///< Of a thread.
  unsigned width;
};

/// How a workgroup can hold a panel of LU in its registers, if it can and that pays.
std::optional<HeldShape> held_shape(const DeviceProperties& device, const Matrices& a, std::uint64_t first);
/// It leaves the other columns as they are.
void factor_held_panel(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width,
                       const Pivoting& pivoting, const HeldShape& shape);

/// Repeats a panel's exchanges of rows in the other columns.
void exchange_rows(Stream& stream, const Matrices& a, std::uint64_t first, std::uint64_t width, const Buffer<>& pivots);

}  // namespace treadle::linalg
