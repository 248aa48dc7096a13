// Eigenvalues of a small Hermitian matrix, by reflections to a real tridiagonal one and then the implicit QL method.
#pragma once

#include "algorithms/linalg/teams/householder.hpp"

namespace treadle::linalg {

/// Overwrites `a`, whose largest item is about 1. The single row of `values` gets the eigenvalues in no order, and
/// `vectors`, unless it has no rows, their vectors. `scales` has room for one fewer than there are rows. Gives whether
/// the iteration converged, to at least the first member. The matrix has at most `most_rows`.
Value<bool> diagonalize(const Team& team, unsigned part_size, const Block& a, const Block& scales, const Block& values,
                        const Block& vectors, unsigned most_rows);

}  // namespace treadle::linalg
