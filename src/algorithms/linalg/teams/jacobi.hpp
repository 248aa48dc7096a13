// Jacobi's methods, which rotate pairs of columns until a matrix is diagonal or its columns are orthogonal. A sweep
// visits every pair once, in the rounds of a round-robin tournament, and the pairs of a round are independent.
//
// Both test an item against its own two diagonal ones, so small eigenvalues and singular values keep their digits if
// the matrix is merely badly scaled. They expect the largest item to be about 2^working_exponent.
#pragma once

#include "algorithms/linalg/teams/team.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// Far more than the ten or so that are usual.
inline constexpr unsigned most_sweeps = 60;

struct Pair {
  Word first;
  Word second;  ///< With an odd number of players, one pair of each round has that number here.
};
inline Word pairs_among(const Word& players) { return (players + 1) / 2; }
Pair pair_in_round(const Word& players, const Word& round, const Word& pair);

/// Two-sided rotations of a Hermitian matrix.
struct HermitianJacobi {
  /// The matrix, and below it any further rows, whose columns are rotated with its own.
  Block stack;
  /// rotation_rows for each pair.
  Block rotations;
  /// Two rows: the diagonal before the sweep, and the sum of its changes since.
  Block diagonal;

  static constexpr unsigned rotation_rows = 3;

  /// Whether any of this member's items is more than `epsilons` from negligible.
  Value<bool> is_unfinished(const Team& team, const Value<>& epsilons) const;
  void sweep(const Team& team) const;
};

/// Makes the columns of the first `height` rows orthogonal, and rotates the other rows with them. Gives whether that
/// converged.
Value<bool> orthogonalize_columns(const Team& team, unsigned part_size, const Block& stack, const Word& height);

/// Whether one team finds the eigenvalues or the singular values of such a matrix.
bool is_small_for_jacobi(const DeviceProperties& device, const Matrices& a);

/// The same methods for large packed matrices, on pairs of blocks of columns. Their side is a multiple of this.
inline constexpr std::uint64_t jacobi_tile = 32;
enum class JacobiSides : std::uint8_t { One, Two };
/// `stack` is a square matrix above any further rows. It waits after each sweep, and sets the outcomes.
void rotate_blocks(Stream& stream, const Matrices& stack, JacobiSides sides, const Matrices& outcomes);

}  // namespace treadle::linalg
