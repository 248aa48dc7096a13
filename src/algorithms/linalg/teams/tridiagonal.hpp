// Eigenvalues of a small Hermitian matrix, by reflections to a real tridiagonal one and then the implicit QL method.
#pragma once

#include "algorithms/linalg/teams/householder.hpp"

namespace treadle::linalg {

inline constexpr unsigned tridiagonal_work_rows = 4;

/// Overwrites `a`, whose largest item is about 1. `work` is real, with tridiagonal_work_rows for each column, and its
/// first row gets the eigenvalues in no order. `vectors`, unless it has no rows, gets theirs. `scales` has room for one
/// fewer than there are rows. Gives the first member whether the iteration converged.
Value<bool> diagonalize(const Team& team, unsigned part_size, const Block& a, const Block& scales, const Block& work,
                        const Block& vectors);

}  // namespace treadle::linalg
