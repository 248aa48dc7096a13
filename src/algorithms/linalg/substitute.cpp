#include "algorithms/linalg/arguments.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/algorithms/linalg/factor.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

Matrices upside_down(const Matrices& matrices) {
  Matrices flipped = matrices.block(matrices.rows - 1, 0, matrices.rows, matrices.columns);
  flipped.row_stride = -flipped.row_stride;
  return flipped;
}

/// Triangles of so many rows get a workgroup for each column.
constexpr unsigned team_rows = 256;

/// A thread solves for one column in registers. Rows past the last repeat it, and reach no earlier row.
void substitute_by_threads(Stream& stream, const Matrices& lower, bool has_unit_diagonal, const Matrices& sides,
                           unsigned most_rows) {
  const MatrixArgument a(lower);
  const MatrixArgument b(sides);
  const bool is_full = lower.rows == most_rows;
  const auto solve_column = [&] {
    const Position triangle = a.start(global_index<UIndex>() / b.columns());
    const Position column =
        b.start(global_index<UIndex>() / b.columns()) + b.step(0, global_index<UIndex>() % b.columns());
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
      .launch(stream, sides.count() * sides.columns, {64},
              [&] { if_(global_index<UIndex>() < extent<UIndex>(), solve_column); });
}

/// A workgroup solves for one column, with a thread for each row.
void substitute_by_teams(Stream& stream, const Matrices& lower, bool has_unit_diagonal, const Matrices& sides) {
  constexpr unsigned loads_ahead = 8;
  const MatrixArgument a(lower);
  const MatrixArgument b(sides);
  const auto solve_column = [&] {
    const Position matrix = workgroup_index<UIndex>() / b.columns();
    const Position own = cast<UIndex>(local_index());
    const Position row = minimum(own, a.rows() - 1);
    const Position place = b.start(matrix) + b.step(row, workgroup_index<UIndex>() % b.columns());
    const Position start = a.start(matrix);
    const auto factor = [&](const Position& column) { return a.load(start + a.step(row, minimum(column, row))); };
    const Item diagonal = factor(row);
    const SharedTuples known(std::vector(b.parts(), diagonal[0].type()), team_rows);
    TupleVar x(b.zero());
    if_(own < a.rows(), [&] { x.set(b.load(place)); });
    for_({0, a.rows(), loads_ahead, Unroll::Never}, [&](const Position& first) {
      const auto factors = make_list(loads_ahead, [&](unsigned k) { return factor(first + k); });
      for (unsigned k = 0; k < loads_ahead; ++k) {
        if_(own == first + k, [&] {
          if (!has_unit_diagonal) x.set(quotient(x.get(), diagonal));
          known.store(own, x.get());
        });
        shared_barrier();
        if_(own > first + k, [&] { x.set(plus_product(x.get(), factors[k], negated(known[first + k]))); });
      }
    });
    if_(own < a.rows(), [&] { b.store(place, x.get()); });
  };
  KernelCall("substitute_by_teams")
      .with(a, b, has_unit_diagonal)
      .launch(stream, sides.count() * sides.columns * team_rows, {team_rows}, solve_column);
}

void substitute_forward(Stream& stream, const Matrices& lower, bool has_unit_diagonal, const Matrices& sides,
                        unsigned most_rows) {
  if (most_rows == team_rows) return substitute_by_teams(stream, lower, has_unit_diagonal, sides);
  substitute_by_threads(stream, lower, has_unit_diagonal, sides, most_rows);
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

/// A thread's kernel grows with the square of this, and only a GPU gains much from fewer launches.
unsigned rows_at_once(const DeviceProperties& device, const Matrices& a, const Matrices& b) {
  if (a.rows <= 4) return 4;
  const std::uint64_t few_columns = device.kind == DeviceKind::Gpu ? 256 : 4;
  const bool has_teams = primitives::workgroup_threads(device, team_rows) == team_rows;
  if (has_teams && a.rows > 32 && b.count() * b.columns <= few_columns) return team_rows;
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
  substitute_halves(stream, a, triangle, b, update, rows_at_once(stream.device().properties(), a, b));
}

}  // namespace treadle::linalg
