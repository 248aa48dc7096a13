// Eigenvalues and singular values: sorts them and their vectors, after an iteration has found them.
//
// The one-sided Jacobi method leaves U times the singular values. Dividing by them would fail for those that are 0 or
// lost to rounding, so U is taken from a QR decomposition of those columns instead, which also completes it to a
// square.
#include "algorithms/linalg/teams/householder.hpp"
#include "algorithms/linalg/teams/jacobi.hpp"
#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/linalg/teams/team_kernel.hpp"
#include "algorithms/linalg/teams/tridiagonal.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::linalg {
namespace {

Word outcome_of(const Value<bool>& is_finite, const Value<bool>& has_converged) {
  return select(is_finite, cast<std::uint32_t>(!has_converged) * static_cast<unsigned>(Outcome::NotConverged),
                static_cast<unsigned>(Outcome::NotFinite));
}

/// Into descending order of their keys.
void sort_columns(const Team& team, const Block& keys, const Block& followers) {
  team.sync();
  team.for_all(0, keys.columns - 1, [&](const Word& place) { bring_greatest_forward(team, keys, {followers}, place); });
}

/// An item of U, from that of Q and the matrix that holds R.
Item with_sign_of_diagonal(const Item& item, const Block& upper, const Word& column) {
  const Word k = minimum(column, upper.columns - 1);
  return select(column == k && upper.load(k, k)[0] < 0, negated(item), item);
}

void decompose_small_hermitian(Stream& stream, const Matrices& a, const EigenParts& parts) {
  TeamKernel kernel(stream, {a.items.type(), a.count(), a.rows, a.rows});
  const unsigned part_size = kernel.part_size(a.rows);
  const TeamKernel::Slot matrix = kernel.reserve(a.rows, a.rows, a.parts());
  const TeamKernel::Slot all_vectors = kernel.reserve(parts.vectors ? a.rows : 0, a.rows, a.parts());
  const TeamKernel::Slot scales = kernel.reserve(1, a.rows - 1, a.parts());
  const TeamKernel::Slot lines = kernel.reserve(tridiagonal_work_rows, a.rows, 1);
  const MatrixArgument input(a);
  const MatrixArgument values(parts.values);
  const MatrixArgument outcomes(parts.outcomes);
  const std::optional<MatrixArgument> vectors = argument_of(parts.vectors);
  kernel.launch(
      KernelCall("eigh_small").with(input, values, vectors, outcomes, part_size), [&](const TeamKernel::Scope& scope) {
        const Team& team = scope.team;
        const Block work = scope[matrix];
        const Block keys = scope[lines].slice(0, 1);
        const Block basis = scope[all_vectors];
        const Word side = work.rows;
        const ScaledCopy loaded = load_scaled(team, Block::of(input, scope.index), Part::Hermitian, work,
                                              [](const Value<>& largest) { return Scaling(largest); });
        const Word outcome =
            outcome_of(loaded.is_finite, diagonalize(team, part_size, work, scope[scales], scope[lines], basis));
        team.for_each(0, side, [&](const Word& k) { keys.store(0, k, negated(keys.load(0, k))); });
        sort_columns(team, keys, basis);
        scope.publish([&] {
          const Block sorted = Block::of(values, scope.index);
          team.for_each(0, side, [&](const Word& k) {
            sorted.store(0, k, item_times(keys.load(0, k), -loaded.scaling.inverse));
          });
          if (vectors) copy_block(team, basis, Block::of(*vectors, scope.index));
          team.once([&] { Block::of(outcomes, scope.index).store(0, 0, {outcome}); });
        });
      });
}

void decompose_small_singular(Stream& stream, const Matrices& a, const SvdParts& parts) {
  TeamKernel kernel(stream, {a.items.type(), a.count(), a.rows, a.columns});
  const unsigned pair_size = kernel.part_size(a.columns / 2);
  const unsigned column_size = kernel.part_size(a.columns);
  const TeamKernel::Slot both =
      kernel.reserve(a.rows + (parts.vectors ? a.columns : 0), a.columns, a.parts(), pair_size);
  const TeamKernel::Slot lengths = kernel.reserve(1, a.columns, 1);
  const TeamKernel::Slot scales = kernel.reserve(1, a.columns, a.parts());
  const TeamKernel::Slot basis =
      kernel.reserve(a.rows, parts.vectors ? parts.vectors->u.columns : 0, a.parts(), column_size);
  const TeamKernel::Side height = kernel.side(a.rows);
  const MatrixArgument input(a);
  const MatrixArgument values(parts.values);
  const MatrixArgument outcomes(parts.outcomes);
  std::vector<MatrixArgument> vectors;
  if (parts.vectors) vectors = {MatrixArgument(parts.vectors->u), MatrixArgument(parts.vectors->vh)};
  KernelCall call("svd_small");
  kernel.launch(
      call.with(input, values, vectors, outcomes, pair_size, column_size), [&](const TeamKernel::Scope& scope) {
        const Team& team = scope.team;
        const Block stack = scope[both];
        const Word rows = scope[height];
        team.for_items(stack.rows - rows, stack.columns, [&](const Word& row, const Word& column) {
          stack.store(rows + row, column, stack.item(row == column));
        });
        const ScaledCopy loaded =
            load_scaled(team, Block::of(input, scope.index), Part::All, stack.slice(0, rows),
                        [](const Value<>& largest) { return Scaling(largest, working_exponent); });
        const Word outcome = outcome_of(loaded.is_finite, orthogonalize_columns(team, pair_size, stack, rows));
        const Block norms = scope[lengths];
        const Reflectors reflectors = {stack.slice(0, rows), scope[scales]};
        measure_columns(team, column_size, reflectors.a, 0, norms);
        sort_columns(team, norms, parts.vectors ? stack : stack.slice(0, 0));
        const Block q = scope[basis];
        if (parts.vectors) {
          reflectors.factor(team, column_size);
          reflectors.expand(team, column_size, q);
        }
        scope.publish([&] {
          const Block sorted = Block::of(values, scope.index);
          team.for_each(0, stack.columns, [&](const Word& k) {
            sorted.store(0, k, item_times(norms.load(0, k), loaded.scaling.inverse));
          });
          team.once([&] { Block::of(outcomes, scope.index).store(0, 0, {outcome}); });
          if (!parts.vectors) return;
          const Block u = Block::of(vectors[0], scope.index);
          team.for_items(q.rows, q.columns, [&](const Word& row, const Word& column) {
            u.store(row, column, with_sign_of_diagonal(q.load(row, column), reflectors.a, column));
          });
          copy_block(team, stack.slice(rows, stack.columns).adjoint(), Block::of(vectors[1], scope.index));
        });
      });
}

/// A square matrix that is padded to whole tiles with zeros, which no rotation touches, above an optional identity.
struct PaddedStack {
  PaddedStack(Stream& stream, const Matrices& like, bool has_vectors)
      : stream(stream),
        side(like.columns),
        padded(round_up(side, jacobi_tile)),
        all(packed_like(stream, like, has_vectors ? 2 * padded : padded, padded)),
        keys(packed_row(stream, like, side, like.items.type())),
        order(packed_row(stream, like, side, DType::U32)) {
    if (has_vectors) fill_identities(stream, all.block(padded, 0, padded, padded));
  }

  Matrices top() const { return all.block(0, 0, padded, padded); }

  /// Finds each column's key, and sorts the keys and the order.
  void sort(JacobiSides sides) const {
    const MatrixArgument items(all.block(0, 0, side, side));
    const MatrixArgument sizes(keys);
    const MatrixArgument numbers(order);
    const WorkgroupTeam workgroup(stream, side);
    workgroup.launch(
        stream, KernelCall("column_keys").with(items, sizes, sides), all.count() * side, [&](const Team& team) {
          const Position matrix = workgroup_index<UIndex>() / items.columns();
          const Word k = cast<std::uint32_t>(workgroup_index<UIndex>() % items.columns());
          const Block own = Block::of(items, matrix);
          const Value<> key = sides == JacobiSides::One ? column_norm(team, own, k, 0) : -own.load(k, k)[0];
          team.once([&] { Block::of(sizes, matrix).store(0, k, {key}); });
        });
    fill_column_numbers(stream, order);
    workgroup.launch(stream, KernelCall("sort_columns").with(sizes, numbers), all.count(), [&](const Team& team) {
      sort_columns(team, Block::of(sizes, workgroup_index<UIndex>()), Block::of(numbers, workgroup_index<UIndex>()));
    });
  }

  /// Copies the sorted columns of the square that starts at a row.
  void gather(std::uint64_t first_row, const Matrices& to) const {
    const MatrixArgument from(all.block(first_row, 0, side, side));
    const MatrixArgument numbers(order);
    fill_matrices(stream, KernelCall("sorted_columns").with(from, numbers), to,
                  [&](const Position& matrix, const Word& row, const Word& column) {
                    return Block::of(from, matrix).load(row, Block::of(numbers, matrix).load(0, column)[0]);
                  });
  }

  Stream& stream;
  std::uint64_t side;
  std::uint64_t padded;
  Matrices all;
  Matrices keys;
  Matrices order;
};

/// `columns` holds V times the singular values, with its rows in the order of the pivoted columns.
void store_right_vectors(Stream& stream, const Matrices& columns, const Matrices& pivots, const Matrices& vh) {
  const Matrices basis = packed_like(stream, columns, columns.rows, columns.rows);
  fill_identities(stream, basis);
  PackedReflectors(stream, columns).apply(basis, true);
  const MatrixArgument q(basis);
  const MatrixArgument upper(columns);
  const MatrixArgument order(pivots);
  const MatrixArgument result(vh);
  WorkgroupTeam(stream, vh.rows)
      .launch(stream, KernelCall("right_vectors").with(q, upper, order, result), vh.count() * vh.rows,
              [&](const Team& team) {
                const Position matrix = workgroup_index<UIndex>() / q.rows();
                const Word column = cast<std::uint32_t>(workgroup_index<UIndex>() % q.rows());
                const Block own = Block::of(q, matrix);
                team.for_each(0, own.rows, [&](const Word& row) {
                  const Item item = with_sign_of_diagonal(own.load(row, column), Block::of(upper, matrix), column);
                  Block::of(result, matrix).adjoint().store(Block::of(order, matrix).load(0, row)[0], column, item);
                });
              });
}

}  // namespace

void decompose_hermitian(Stream& stream, const Matrices& a, const EigenParts& parts) {
  if (is_small_for_jacobi(stream.device().properties(), a)) return decompose_small_hermitian(stream, a, parts);
  const Normalization normalization(stream, a, Part::Hermitian, parts.outcomes);
  if (!normalization.is_finite()) return;
  const PaddedStack stack(stream, a, parts.vectors.has_value());
  normalization.copy_to(stack.top(), working_exponent);
  rotate_blocks(stream, stack.all, JacobiSides::Two, parts.outcomes);
  stack.sort(JacobiSides::Two);
  normalization.restore(stack.keys, parts.values, working_exponent, true);
  if (parts.vectors) stack.gather(stack.padded, *parts.vectors);
}

// A large matrix is first factored as Q R with pivoting, and the rotations are applied to the adjoint of R. That is
// square, and takes far fewer sweeps if the singular values are widely spread. The rotations then make up U.
void decompose_singular(Stream& stream, const Matrices& a, const SvdParts& parts) {
  const bool has_large_u = parts.vectors && parts.vectors->u.rows * parts.vectors->u.columns > 1 << 14;
  if (is_small_for_jacobi(stream.device().properties(), a) && !has_large_u)
    return decompose_small_singular(stream, a, parts);
  const Normalization normalization(stream, a, Part::All, parts.outcomes);
  if (!normalization.is_finite()) return;
  const std::uint64_t side = a.columns;
  const Matrices factors = packed_like(stream, a, a.rows, side);
  const Matrices pivots = packed_row(stream, a, side, DType::U32);
  normalization.copy_to(factors, working_exponent);
  const PackedReflectors reflectors(stream, factors, pivots);
  const PaddedStack stack(stream, a, parts.vectors.has_value());
  Matrices upper = factors.block(0, 0, side, side);
  upper.is_conjugated = upper.is_complex;
  copy_matrices(stream, upper, stack.top().transposed(), Part::Upper);
  rotate_blocks(stream, stack.all, JacobiSides::One, parts.outcomes);
  stack.sort(JacobiSides::One);
  normalization.restore(stack.keys, parts.values, working_exponent);
  if (!parts.vectors) return;

  const Matrices u = packed_like(stream, a, a.rows, parts.vectors->u.columns);
  fill_identities(stream, u);
  stack.gather(stack.padded, u.block(0, 0, side, side));
  reflectors.apply(u, false);
  copy_matrices(stream, u, parts.vectors->u);
  const Matrices columns = packed_like(stream, a, side, side);
  stack.gather(0, columns);
  store_right_vectors(stream, columns, pivots, parts.vectors->vh);
}

}  // namespace treadle::linalg
