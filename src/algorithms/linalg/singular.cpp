#include "algorithms/linalg/singular.hpp"

#include "algorithms/linalg/teams/team_kernel.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::linalg {
namespace {

/// Both are 5 modulo 8, so 2^((p - 1) / 4) is a square root of -1, and stands for the imaginary unit.
constexpr std::uint32_t first_prime = 2147483629;
constexpr std::uint32_t second_prime = 2147483549;

std::uint32_t modular_power(std::uint64_t base, std::uint64_t exponent, std::uint64_t modulus) {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) power = power * base % modulus;
  }
  return static_cast<std::uint32_t>(power);
}

/// Arithmetic modulo a prime below 2^31, by Montgomery's method, which needs no 64-bit integers.
class PrimeField {
 public:
  explicit PrimeField(std::uint32_t prime)
      : prime_(prime),
        inverse_(modular_power(prime, (1ULL << 31) - 1, 1ULL << 32)),
        two_(modular_power(2, 32 + 1, prime)),
        high_weight_(modular_power(2, 32 + low_digits, prime)),
        imaginary_unit_(modular_power(2, 32 + (prime - 1) / 4, prime)) {}
  void add_to(KernelCall& call) const { call.with(prime_, inverse_, two_, high_weight_, imaginary_unit_); }

  /// `b` may be the prime itself.
  Word difference(const Word& a, const Word& b) const { return a - b + select(a < b, prime_.get(), 0); }
  Word negative(const Word& a) const { return difference(Word(0), a); }
  /// a b / 2^32. The constants here carry a factor of 2^32 to make up for that.
  Word product(const Word& a, const Word& b) const {
    return difference(multiply_high(a, b), multiply_high(a * b * inverse_.get(), prime_.get()));
  }

  /// a b - c d, over 2^32.
  Word cross(const Word& a, const Word& b, const Word& c, const Word& d) const {
    return difference(product(a, b), product(c, d));
  }

  /// Of the item times a power of two that is the same for all items.
  Word residue(const Item& item) const {
    const Word real = residue_of_part(item[0]);
    return item.size() == 1 ? real : difference(real, product(residue_of_part(item[1]), imaginary_unit_.get()));
  }

 private:
  // A significand of up to 53 bits is taken in two pieces, each below the prime.
  static constexpr unsigned high_digits = 26;
  static constexpr unsigned low_digits = 27;

  Word residue_of_part(const Value<>& x) const {
    constexpr int least_exponent = -1074;
    constexpr unsigned exponent_bits = 12;
    const FractionAndExponent<> parts = frexp(x);
    const Value<> shifted = abs(parts.fraction) * (1 << high_digits);
    const Value<> high = floor(shifted);
    const Word low = cast<std::uint32_t>((shifted - high) * (1 << low_digits));
    const Word exponent = cast<std::uint32_t>(parts.exponent - least_exponent);
    Var<std::uint32_t> size(difference(product(cast<std::uint32_t>(high), high_weight_.get()), negative(low)));
    Var<std::uint32_t> power(two_.get());
    for_({0, exponent_bits, 1, Unroll::Never}, [&](const Word& bit) {
      size = select((exponent >> bit & 1) != 0, product(size, power), size.get());
      power = product(power, power);
    });
    return select(signbit(x), negative(size), size.get());
  }

  Param prime_;
  Param inverse_;  ///< Modulo 2^32.
  Param two_;
  Param high_weight_;
  Param imaginary_unit_;
};

/// The residues of one matrix of the batch, and the steps of Gaussian elimination without division.
class ResidueMatrix {
 public:
  ResidueMatrix(const PrimeField& field, const Buffer<>& residues, const Position& matrix, const Position& side)
      : field_(field), residues_(residues.view().unchecked()), matrix_(matrix), side_(side) {}

  Word load(const Position& row, const Position& column) const { return residues_[at(row, column)]; }
  void store(const Position& row, const Position& column, const Word& item) const {
    residues_.store(at(row, column), item);
  }

  /// The first row from the diagonal down whose item in the column is not 0, or else the last row.
  Position pivot_row(const Position& column) const {
    Var<UIndex> row(column);
    while_([&] { return row.get() + 1 < side_ && load(row, column) == 0; }, [&] { row += 1; });
    return row;
  }

  /// The workgroup exchanges two rows from the column `first` on.
  void exchange(const Position& a, const Position& b, const Position& first, unsigned threads) const {
    for_({first + local_index(), side_, threads}, [&](const Position& column) {
      const Word moved = load(a, column);
      store(a, column, load(b, column));
      store(b, column, moved);
    });
  }

  /// One item of `pivot` times the row, less `factor` times the row `turn`.
  void update(const Position& row, const Position& column, const Position& turn, const Word& pivot,
              const Word& factor) const {
    store(row, column, field_.cross(load(row, column), pivot, load(turn, column), factor));
  }

 private:
  Position at(const Position& row, const Position& column) const { return (matrix_ * side_ + row) * side_ + column; }

  const PrimeField& field_;
  InOut<> residues_;
  Position matrix_;
  Position side_;
};

/// A column without a pivot turns all that follows it into 0, so the last item tells. A pivot's own column is left as
/// it is, since other members are still reading it.
Value<bool> has_singular_residues(const Team& team, const PrimeField& field, const Block& a, const Block& residues) {
  const Word side = residues.rows;
  const auto at = [&](const Word& row, const Word& column) -> Word { return residues.load(row, column)[0]; };
  team.for_items(side, side, [&](const Word& row, const Word& column) {
    residues.store(row, column, {field.residue(a.load(row, column))});
  });
  team.sync();
  team.for_all(0, side - 1, [&](const Word& turn) {
    Var<std::uint32_t> chosen(turn);
    while_([&] { return chosen + 1 < side && at(chosen, turn) == 0; }, [&] { chosen += 1; });
    team.for_each(turn + 1, side, [&](const Word& column) {
      const Word moved = at(chosen, column);
      residues.store(chosen, column, {at(turn, column)});
      residues.store(turn, column, {moved});
    });
    team.sync();
    const Word pivot = at(chosen, turn);
    team.for_lanes(turn + 1, side, [&](const Word& row) {
      const Word factor = select(row == chosen, 0, at(row, turn));
      team.for_layers(turn + 1, side, [&](const Word& column) {
        residues.store(row, column, {field.cross(at(row, column), pivot, at(turn, column), factor)});
      });
    });
    team.sync();
  });
  return at(side - 1, side - 1) == 0;
}

void eliminate_by_teams(std::uint32_t prime, Stream& stream, const Matrices& matrices, const Buffer<>& suspects,
                        const Buffer<>& singular) {
  TeamKernel kernel(stream, {DType::U32, matrices.count(), matrices.rows, matrices.rows});
  const TeamKernel::Slot residues = kernel.reserve(matrices.rows, matrices.rows, 1);
  const MatrixArgument a(matrices);
  const PrimeField field(prime);
  kernel.launch(KernelCall("find_singular").with(a, field, suspects, singular), [&](const TeamKernel::Scope& scope) {
    const Value<bool> is_suspect = suspects.view().unchecked()[scope.index] != 0;
    Var<bool> is_singular(false);
    if_(scope.team.any_nearby(is_suspect),
        [&] { is_singular = has_singular_residues(scope.team, field, Block::of(a, scope.index), scope[residues]); });
    scope.publish(
        [&] { scope.team.once([&] { singular.store(scope.index, cast<std::uint32_t>(is_suspect && is_singular)); }); });
  });
}

/// For each column, one launch finds the pivot, and another updates the rows below it with a workgroup for each. Both
/// skip a matrix once it has shown a column without a pivot.
void eliminate_by_launches(std::uint32_t prime, Stream& stream, const Matrices& matrices, const Buffer<>& suspects,
                           const Buffer<>& singular) {
  const Buffer<> residues(stream.device(), DType::U32, matrices.count() * matrices.rows * matrices.rows);
  const unsigned threads = primitives::workgroup_threads(stream.device().properties(), 256);
  const MatrixArgument a(matrices);
  const PrimeField field(prime);
  const auto is_undecided = [&](const Position& matrix) {
    return suspects.view().unchecked()[matrix] != 0 && singular.view().unchecked()[matrix] == 0;
  };
  const auto for_rows_from = [&](const char* name, std::uint64_t first_row, const auto& visit) {
    const Param first = Param::uindex(first_row);
    KernelCall(name)
        .with(a, field, suspects, singular, residues, first, threads)
        .launch(stream, matrices.count() * (matrices.rows - first_row), {threads, 1}, [&] {
          const Position start = first.get();
          const Position matrix = workgroup_index<UIndex>() / (a.rows() - start);
          const Position row = start + workgroup_index<UIndex>() % (a.rows() - start);
          if_(is_undecided(matrix),
              [&] { visit(ResidueMatrix(field, residues, matrix, a.rows()), matrix, start, row); });
        });
  };

  fill(stream, singular, 0);
  for_rows_from("singular_residues", 0,
                [&](const ResidueMatrix& m, const Position& matrix, const Position& /*first*/, const Position& row) {
                  for_({local_index(), a.rows(), threads}, [&](const Position& column) {
                    m.store(row, column, field.residue(a.load(a.start(matrix) + a.step(row, column))));
                  });
                });
  for (std::uint64_t column = 0; column < matrices.rows; ++column) {
    const Param turn = Param::uindex(column);
    KernelCall("singular_pivot")
        .with(a, field, suspects, singular, residues, turn, threads)
        .launch(stream, matrices.count(), {threads, 1}, [&] {
          const ResidueMatrix m(field, residues, workgroup_index<UIndex>(), a.rows());
          Var<UIndex> chosen(turn.get());
          Var<bool> has_no_pivot(false);
          if_(is_undecided(workgroup_index<UIndex>()), [&] {
            chosen = m.pivot_row(turn.get());
            has_no_pivot = m.load(chosen, turn.get()) == 0;
          });
          barrier();
          if_(has_no_pivot.get() && local_index() == 0, [&] { singular.store(workgroup_index<UIndex>(), 1); });
          if_(chosen.get() != turn.get(), [&] { m.exchange(chosen, turn.get(), turn.get(), threads); });
        });
    if (column + 1 == matrices.rows) break;
    for_rows_from("singular_update", column + 1,
                  [&](const ResidueMatrix& m, const Position& /*matrix*/, const Position& first, const Position& row) {
                    const Word pivot = m.load(first - 1, first - 1);
                    const Word factor = m.load(row, first - 1);
                    for_({first + local_index(), a.rows(), threads},
                         [&](const Position& k) { m.update(row, k, first - 1, pivot, factor); });
                  });
  }
}

}  // namespace

void find_singular(Stream& stream, const Matrices& a, const Buffer<>& suspects, const Buffer<>& singular) {
  const Buffer<> remaining(stream.device(), DType::U32, a.count());
  const auto eliminate = a.rows <= largest_workgroup_side ? eliminate_by_teams : eliminate_by_launches;
  eliminate(first_prime, stream, a, suspects, remaining);
  eliminate(second_prime, stream, a, remaining, singular);
}

}  // namespace treadle::linalg
