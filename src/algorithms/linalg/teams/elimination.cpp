#include "algorithms/linalg/teams/elimination.hpp"

#include "algorithms/linalg/panel.hpp"
#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/linalg/teams/team_kernel.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::linalg {
namespace {

/// Eliminates in a matrix that has its right sides beside it. L is never stored, since they are updated as it is found.
struct AugmentedMatrix {
  const Team& team;
  Block items;
  Block pivots;  ///< One row, which is the diagonal of U.
  /// Whether lanes lie along the rows. That keeps more of them busy if there are many right sides.
  bool is_wide;
  /// Whether the pivots are examined before the results are used, so that their reciprocals may overflow.
  bool takes_reciprocals;

  /// A pivot's own column is left as it is, since other members are still searching it.
  void eliminate(const std::function<void(const Word& column, const Item& signed_pivot)>& on_pivot) const {
    const Word side = items.rows;
    team.for_all(0, side, [&](const Word& k) {
      const Word chosen = pivot_row(k);
      TupleVar pivot(items.load(k, k));
      team.at(chosen, k + 1, side, [&](const Word& other) {
        pivot.set(items.load(other, k));
        team.for_each(k + 1, items.columns, [&](const Word& column) {
          const Item moved = items.load(other, column);
          items.store(other, column, items.load(k, column));
          items.store(k, column, moved);
        });
      });
      team.once([&] {
        pivots.store(0, k, pivot.get());
        on_pivot(k, select(chosen == k, pivot.get(), negated(pivot.get())));
      });
      team.sync();
      // Below a pivot of 0 all items are 0, and stay so.
      Item divisor = pivot.get();
      divisor[0] = select(magnitude(divisor) == 0, 1, divisor[0]);
      const Item displaced = items.load(k, k);
      subtract_row(k, divisor, k + 1, side, k + 1,
                   [&](const Word& row) { return select(row == chosen, displaced, items.load(row, k)); });
    });
  }

  /// Leaves each row of the solution times its pivot.
  void substitute() const {
    team.for_all(1, items.rows, [&](const Word& turn) {
      const Word k = items.rows - turn;
      subtract_row(k, pivots.load(0, k), 0, k, items.rows, [&](const Word& row) { return items.load(row, k); });
    });
  }

  /// Of this member's columns.
  Word doubt() const {
    Var<std::uint32_t> greatest(0);
    team.for_each(0, items.rows, [&](const Word& column) {
      const Value<> pivot = magnitude(pivots.load(0, column));
      Var<> largest(pivot);
      team.for_all(0, column, [&](const Word& row) { largest = maximum(largest, magnitude(items.load(row, column))); });
      greatest = maximum(greatest, doubt_of(pivot, largest, isfinite(largest)));
    });
    return greatest;
  }

 private:
  // Each layer searches for itself, which needs no barrier.
  Word pivot_row(const Word& column) const {
    TupleVar best(no_pivot(items.type));
    team.for_lanes(column, items.rows, [&](const Word& row) {
      best.set(better_pivot(best.get(), pivot_candidate(items.load(row, column), row)));
    });
    return team.split(Team::most_lanes).reduce(best.get(), better_pivot)[1];
  }

  /// From each row between the bounds, takes the multiple of row `k` that cancels its leading item.
  void subtract_row(const Word& k, const Item& pivot, const Word& begin, const Word& end, const Word& first_column,
                    const std::function<Item(const Word& row)>& leading) const {
    // A complex quotient costs many times a product.
    const std::optional<Item> reciprocal =
        takes_reciprocals && items.parts == 2 ? std::optional(quotient(items.item(1), pivot)) : std::nullopt;
    const auto over_pivot = [&](const Item& item) {
      return reciprocal ? times(item, *reciprocal) : quotient(item, pivot);
    };
    const auto above = [&](const Word& column) { return items.load(k, column); };
    const Block lines = is_wide ? items.transposed() : items;
    team.for_lanes(is_wide ? first_column : begin, is_wide ? items.columns : end, [&](const Word& line) {
      const Item factor = negated(over_pivot(is_wide ? above(line) : leading(line)));
      team.update_layers(is_wide ? begin : first_column, is_wide ? end : items.columns,
                         {[&](const Word& along) {
                            return plus_product(lines.load(line, along), factor,
                                                is_wide ? leading(along) : above(along));
                          },
                          [&](const Word& along, const Item& item) { lines.store(line, along, item); }});
    });
    team.sync();
  }
};

std::optional<Block> block_of(const std::optional<MatrixArgument>& matrices, const Position& matrix) {
  return matrices ? std::optional(Block::of(*matrices, matrix)) : std::nullopt;
}

}  // namespace

Word doubt_of(const Value<>& pivot, const Value<>& item, const Value<bool>& is_finite) {
  const PivotLimits limits = PivotLimits::of(pivot.type());
  const Value<bool> is_unreliable = pivot <= item * limits.lost || pivot < 1 / limits.extreme || item > limits.extreme;
  const auto level = [](const Value<bool>& holds, Doubt doubt) {
    return cast<std::uint32_t>(holds) * number_of(doubt);
  };
  return maximum(
      maximum(level(pivot <= item * limits.small, Doubt::MaybeSingular), level(is_unreliable, Doubt::Unreliable)),
      level(!is_finite, Doubt::NotFinite));
}

std::uint64_t right_side_groups(std::uint64_t side, std::uint64_t right_sides) {
  return std::max<std::uint64_t>(ceil_div(right_sides, side <= register_side ? register_side : 32), 1);
}

void solve_small(Stream& stream, const SmallSystem& system) {
  const std::uint64_t side = system.a.rows;
  const std::uint64_t groups = system.doubts.columns;
  const std::uint64_t width = system.x ? ceil_div(system.x->columns, groups) : 0;
  TeamKernel kernel(stream, {system.a.items.type(), system.a.count() * groups, side, std::max(side, width)});
  const bool is_wide = kernel.team_size() != 1 && 2 * width >= std::min<std::uint64_t>(side, Team::most_lanes);
  const TeamKernel::Slot augmented =
      kernel.reserve(is_wide ? side + width : side, is_wide ? side : side + width, system.a.parts());
  const TeamKernel::Slot diagonal = kernel.reserve(1, side, system.a.parts());
  const MatrixArgument a(system.a);
  const MatrixArgument doubts(system.doubts);
  const std::optional<MatrixArgument> b = argument_of(system.b);
  const std::optional<MatrixArgument> x = argument_of(system.x);
  const std::optional<MatrixArgument> pivots = argument_of(system.pivots);
  kernel.launch(
      KernelCall("solve_small").with(a, b, x, pivots, doubts, groups == 1, is_wide),
      [&](const TeamKernel::Scope& scope) {
        const Team& team = scope.team;
        const AugmentedMatrix work = {team, is_wide ? scope[augmented].transposed() : scope[augmented], scope[diagonal],
                                      is_wide, x.has_value()};
        const Word n = work.items.rows;
        const Word own_sides = work.items.columns - n;
        const Position matrix = groups == 1 ? scope.index : scope.index / doubts.columns();
        const Word group = groups == 1 ? Word(0) : cast<std::uint32_t>(scope.index % doubts.columns());
        const Block given = Block::of(a, matrix);
        team.for_items(
            n, n, [&](const Word& row, const Word& column) { work.items.store(row, column, given.load(row, column)); });
        const std::optional<Block> solution = block_of(x, matrix);
        if (solution) {
          const std::optional<Block> sides = block_of(b, matrix);
          team.for_items(n, own_sides, [&](const Word& row, const Word& k) {
            const Word column = minimum(group * own_sides + k, solution->columns - 1);
            work.items.store(row, n + k, sides ? sides->load(row, column) : given.item(row == column));
          });
        }
        team.sync();
        work.eliminate([&](const Word& column, const Item& pivot) {
          if (pivots) scope.publish([&] { Block::of(*pivots, matrix).store(0, column, pivot); });
        });
        Var<std::uint32_t> doubt(work.doubt());
        if (solution) {
          work.substitute();
          team.for_items(n, own_sides, [&](const Word& row, const Word& k) {
            const Item item = quotient(work.items.load(row, n + k), work.pivots.load(0, row));
            const Word column = group * own_sides + k;
            doubt = maximum(doubt, select(isfinite(larger_part(item)), Word(0), number_of(Doubt::Unreliable)));
            if_(scope.is_real && column < solution->columns, [&] { solution->store(row, column, item); });
          });
        }
        const Tuple greatest = team.reduce({doubt.get()}, maximum_of_each);
        scope.publish([&] { team.once([&] { Block::of(doubts, matrix).store(0, group, greatest); }); });
      });
}

void factor_small_cholesky(Stream& stream, const Matrices& a, const Matrices& factor, const Buffer<>& doubts) {
  TeamKernel kernel(stream, {a.items.type(), a.count(), a.rows, a.rows});
  const TeamKernel::Slot triangle = kernel.reserve(a.rows, a.rows, a.parts());
  const TeamKernel::Slot diagonal = kernel.reserve(1, a.rows, 1);
  const MatrixArgument input(a);
  const MatrixArgument output(factor);
  kernel.launch(KernelCall("cholesky_small").with(input, output, doubts), [&](const TeamKernel::Scope& scope) {
    const Team& team = scope.team;
    const Block l = scope[triangle];
    const Block roots = scope[diagonal];
    const Block given = Block::of(input, scope.index);
    team.for_items(l.rows, l.rows, [&](const Word& row, const Word& column) {
      l.store(row, column, select(column <= row, given.load(row, column), l.item(0)));
    });
    team.sync();
    team.for_all(0, l.rows, [&](const Word& k) {
      const Value<> square = l.load(k, k)[0];
      const Item root = {select(square > 0, sqrt(square), 0)};
      team.once([&] { roots.store(0, k, root); });
      team.for_each(k + 1, l.rows, [&](const Word& row) { l.store(row, k, quotient(l.load(row, k), root)); });
      team.sync();
      team.for_lanes(k + 1, l.rows, [&](const Word& row) {
        const Item own = negated(l.load(row, k));
        team.for_layers(k + 1, row + 1, [&](const Word& column) {
          l.store(row, column, plus_product(l.load(row, column), own, conjugate_item(l.load(column, k))));
        });
      });
      team.sync();
    });
    const Block result = Block::of(output, scope.index);
    Var<std::uint32_t> doubt(0);
    team.for_items(l.rows, l.rows, [&](const Word& row, const Word& column) {
      const Value<> root = roots.load(0, row)[0];
      const Item item = select(row == column, l.item(root), l.load(row, column));
      doubt = maximum(doubt, doubt_of(root * root, magnitude(item) * magnitude(item), isfinite(larger_part(item))));
      scope.publish([&] { result.store(row, column, item); });
    });
    const Value<> greatest = team.reduce({doubt.get()}, maximum_of_each)[0];
    scope.publish([&] { team.once([&] { doubts.store(scope.index, greatest); }); });
  });
}

}  // namespace treadle::linalg
