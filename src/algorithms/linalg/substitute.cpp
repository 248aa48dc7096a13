#include "algorithms/linalg/arguments.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/algorithms/linalg/factor.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::linalg {
namespace {

Matrices upside_down(const Matrices& matrices) {
  Matrices flipped = matrices.block(matrices.rows - 1, 0, matrices.rows, matrices.columns);
  flipped.row_stride = -flipped.row_stride;
  return flipped;
}

/// A thread solves for one column in registers. Rows past the last repeat it, and reach no earlier row.
void substitute_forward(Stream& stream, const Matrices& lower, bool has_unit_diagonal, const Matrices& sides,
                        unsigned most_rows) {
  const MatrixArgument a(lower);
  const MatrixArgument b(sides);
  const bool is_full = lower.rows == most_rows;
  const auto solve_column = [&] {
    const Position triangle = a.start(global_index() / b.columns());
    const Position column = b.start(global_index() / b.columns()) + b.step(0, global_index() % b.columns());
    const auto rows =
        make_list(most_rows, [&](unsigned k) -> Position { return is_full ? Position(k) : minimum(a.rows() - 1, k); });
    std::vector<Item> x = map_list(rows, [&](const Position& row) { return b.load(column + b.step(row, 0)); });
    for (unsigned k = 0; k < most_rows; ++k) {
      if (!has_unit_diagonal) x[k] = quotient(x[k], a.load(triangle + a.step(rows[k], rows[k])));
      const Item known = negated(x[k]);
      for (unsigned row = k + 1; row < most_rows; ++row)
        x[row] = plus_product(x[row], a.load(triangle + a.step(rows[row], rows[k])), known);
    }
    for (unsigned k = 0; k < most_rows; ++k) if_(rows[k] == k, [&] { b.store(column + b.step(k, 0), x[k]); });
  };
  KernelCall("substitute")
      .with(a, b, has_unit_diagonal, most_rows, is_full)
      .launch(stream, sides.count() * sides.columns, {64}, [&] { if_(global_index() < extent(), solve_column); });
}

/// Solves for one half of the rows, takes that out of the other half, and solves for it.
void substitute_halves(Stream& stream, const Matrices& a, Triangle triangle, const Matrices& b, const Update& update,
                       unsigned most_rows) {
  if (a.rows <= most_rows) {
    if (triangle.is_lower) return substitute_forward(stream, a, triangle.has_unit_diagonal, b, most_rows);
    const Matrices reversed = upside_down(upside_down(a).transposed()).transposed();
    return substitute_forward(stream, reversed, triangle.has_unit_diagonal, upside_down(b), most_rows);
  }
  struct Rows {
    std::uint64_t first;
    std::uint64_t count;
  };
  Rows early = {0, round_up(a.rows / 2, most_rows)};
  Rows late = {early.count, a.rows - early.count};
  if (!triangle.is_lower) std::swap(early, late);
  const auto of_a = [&](Rows rows, Rows columns) {
    return a.block(rows.first, columns.first, rows.count, columns.count);
  };
  const auto of_b = [&](Rows rows) { return b.block(rows.first, 0, rows.count, b.columns); };
  substitute_halves(stream, of_a(early, early), triangle, of_b(early), update, most_rows);
  update(stream, of_b(late), of_a(late, early), of_b(early));
  substitute_halves(stream, of_a(late, late), triangle, of_b(late), update, most_rows);
}

/// The kernel grows with the square of this, and only a GPU gains much from fewer launches.
unsigned rows_at_once(const DeviceProperties& device, const Matrices& a) {
  if (a.rows <= 4) return 4;
  if (device.kind != DeviceKind::Gpu) return a.is_complex ? 8 : 16;
  return a.rows > 128 && !a.is_complex ? 32 : 16;
}

}  // namespace

void substitute(Stream& stream, const Matrices& a, Triangle triangle, const Matrices& b, const Update& update) {
  a.check("substitute");
  b.check("substitute");
  if (a.rows != a.columns || a.rows != b.rows || a.count() != b.count()) {
    throw ArgumentError(concat("substitute: ", a.count(), " matrices of ", a.rows, " by ", a.columns, " do not suit ",
                               b.count(), " right sides of ", b.rows, " rows"));
  }
  if (b.rows * b.columns * b.count() == 0) return;
  substitute_halves(stream, a, triangle, b, update, rows_at_once(stream.device().properties(), a));
}

}  // namespace treadle::linalg
