// Products of tiles, on tensor cores or item by item.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/matrix_layout.hpp"
#include "lang/tiles/staged.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::tiles {
namespace {

using lang::matrix_items;

/// Where item k of the team's 16 x 16 block is among a thread's items of the tile.
unsigned place_of(const Distribution& tile, unsigned block_row, unsigned block_column, unsigned k) {
  return (2 * block_row + k / 2 % 2) * tile.columns.own() + 4 * block_column + k / 4 * 2 + k % 2;
}

Tuple load_block(const Staged& staged, const Word& row, const Word& column, bool as_right_factor, const Where& where) {
  const Word first_line = staged.is_transposed ? column : row;
  const Word first_along = staged.is_transposed ? row : column;
  const auto runs = [&](const Word& line, const Word& offset) {
    return staged.place(first_line + line, first_along + offset);
  };
  return lang::load_matrix_items(staged.items, runs, staged.is_transposed == as_right_factor, as_right_factor, where);
}

Tuple on_tensor_cores(const Tile& a, const Staged& b, const Tile& sum, const Where& where) {
  const Distribution left(a.sides(), where);
  const Distribution result(sum.sides(), where);
  const auto start_of_block = [](const Word& coordinate) { return coordinate & ~(matrix_side - 1); };
  // If each team holds whole rows of the left factor, its registers are the instruction's operands already.
  const bool holds_whole_rows = left.columns.thread_mask() < team_size;
  const std::shared_ptr<const Staged> staged = holds_whole_rows && !a.is_staged() ? nullptr : a.staged(where);
  Tuple sums = sum.items();
  for (unsigned inner = 0; inner < a.sides().columns; inner += matrix_side) {
    const std::vector<Tuple> lefts = make_list(result.rows.own() / 2, [&](unsigned row) {
      if (staged) return load_block(*staged, start_of_block(result.rows.coordinate(2 * row)), inner, false, where);
      return make_list(matrix_items,
                       [&](unsigned k) { return a.items()[place_of(left, row, inner / matrix_side, k)]; });
    });
    for (unsigned column = 0; column < result.columns.own() / 4; ++column) {
      const Tuple right = load_block(b, inner, start_of_block(result.columns.coordinate(4 * column)), true, where);
      for (unsigned row = 0; row < lefts.size(); ++row) {
        const Tuple before =
            make_list(matrix_items, [&](unsigned k) { return sums[place_of(result, row, column, k)]; });
        const Tuple after = lang::multiply_matrix_items(lefts[row], right, before, where);
        for (unsigned k = 0; k < matrix_items; ++k) sums[place_of(result, row, column, k)] = after[k];
      }
    }
  }
  return sums;
}

Tuple item_by_item(const Staged& a, const Staged& b, const Tile& sum, const Where& where) {
  const Distribution result(sum.sides(), where);
  TupleVar sums(sum.items());
  for_({0, a.sides().columns, 1, Unroll::Never}, [&](const Word& inner) {
    const Tuple left =
        make_list(result.rows.own(), [&](unsigned k) { return cast(a(result.rows.coordinate(k), inner), sum.type()); });
    const Tuple right = make_list(result.columns.own(),
                                  [&](unsigned k) { return cast(b(inner, result.columns.coordinate(k)), sum.type()); });
    const Tuple before = sums.get();
    sums.set(make_list(before.size(), [&](unsigned k) -> Value<> {
      const Value<>& x = left[k / right.size()];
      const Value<>& y = right[k % right.size()];
      return is_float(sum.type()) ? relaxed([&] { return multiply_add(x, y, before[k]); }) : x * y + before[k];
    }));
  });
  return sums.get();
}

}  // namespace

Tile dot(const Tile& a, const Tile& b, const Where& where) {
  return dot(a, b, full({a.sides().rows, b.sides().columns}, summed_type(a.type()), {0, where}), where);
}

Tile dot(const Tile& a, const Tile& b, const Tile& sum, const Where& where) {
  if (a.sides().columns != b.sides().rows) {
    ir::reject(where, concat("dot: tiles of ", text_of(a.sides()), " and ", text_of(b.sides()), " do not align"));
  }
  if (a.type() != b.type() || a.type() == DType::Bool || sum.type() != summed_type(a.type())) {
    ir::reject(where, concat("dot: the factors are ", name_of(a.type()), " and ", name_of(b.type()), " and the sum is ",
                             name_of(sum.type()), "; cast them to two of one type of number and ",
                             name_of(summed_type(a.type()))));
  }
  const Sides sides = {a.sides().rows, b.sides().columns};
  const Tile start = sum.broadcast_to(sides, where);
  const std::shared_ptr<const Staged> right = b.staged(where);
  const bool suits_tensor_cores = is_float(a.type()) && size_of(a.type()) == 2 &&
                                  std::min({sides.rows, sides.columns, a.sides().columns}) >= matrix_side;
  if (!suits_tensor_cores) return {sides, item_by_item(*a.staged(where), *right, start, where), where};
  // Only devices with subgroups of 32 have such tensor cores, and the other branch is gone once one is compiled for.
  TupleVar result(start.items());
  if_({subgroup_size() == team_size, where}, [&] { result.set(on_tensor_cores(a, *right, start, where)); }).else_([&] {
    result.set(item_by_item(*a.staged(where), *right, start, where));
  });
  return {sides, result.get(), where};
}

}  // namespace treadle::tiles
