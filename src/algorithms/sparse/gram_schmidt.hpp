#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::sparse {

/// Makes the single row `w` into the last row of `basis`, of unit length and orthogonal to the others, by classical
/// Gram-Schmidt done twice. The single row `coefficients` gets those of `w` in all the rows. If `w` lies within the
/// others, as it does if the second pass takes most of what is left, the new row and its coefficient are 0.
void extend_basis(Stream& stream, const linalg::Matrices& basis, const linalg::Matrices& w,
                  const linalg::Matrices& coefficients);

}  // namespace treadle::sparse
