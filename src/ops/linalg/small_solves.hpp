// Solves, determinants and Cholesky factors of small matrices, each in one launch.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::linalg {

/// Whether these functions take such square matrices, and are the faster with so many right sides.
bool is_small_system(const Array& a, std::int64_t right_sides = 0);

/// The solution, and a row of Doubts for each matrix. `b` has the type and the batch of `a`, and without it the
/// solution is the inverse.
std::pair<Array, Array> eliminated(std::string_view caller, const Array& a, const std::optional<Array>& b);

// These wait. They throw LinAlgError for a singular matrix, and give nothing if one needs more care, as when its items
// are extreme or not finite.

std::optional<Array> small_solution(std::string_view caller, const Array& a, const std::optional<Array>& b);
/// `x` is the Hermitian matrix, whose lower triangle is in `a`.
std::optional<Array> small_cholesky(const Array& a, const std::function<Array()>& x);

/// For each matrix, numbers whose product is its determinant, and its Doubt.
std::pair<Array, Array> small_pivots(const Array& a);

}  // namespace treadle::linalg
