// Factorisations and solves in place, on real or complex matrices of f32 or f64. They are fastest on matrices that are
// stored by columns. None reports a singular matrix: look at the diagonal.
#pragma once

#include "treadle/algorithms/linalg/product.hpp"

namespace treadle::linalg {

/// Does what subtract_product() does, which is nearly all the arithmetic on a large matrix.
using Update = std::function<void(Stream& stream, const Matrices& c, const Matrices& a, const Matrices& b)>;

/// LU with partial pivoting. Leaves U in the upper triangle and L, without its diagonal of ones, below it.
/// `order` gets, for each row of L U, the row of `a` that it equals. `pivots` gets, for each item of the diagonal, the
/// row that was exchanged with its own.
void factor_lu(Stream& stream, const Matrices& a, const Buffer<std::uint32_t>& order,
               const Buffer<std::uint32_t>& pivots, const Update& update = subtract_product);

/// Replaces the lower triangle of Hermitian matrices by L, where a = L L*, and leaves the upper one unspecified. One
/// that is not positive definite gets a 0 on its diagonal.
void factor_cholesky(Stream& stream, const Matrices& a, const Update& update = subtract_product);

/// Which half of a matrix holds a triangular one.
struct Triangle {
  bool is_lower = true;
  bool has_unit_diagonal = false;  ///< The stored one is not read.
};

/// Replaces `b` by the x for which a x = b, reading only one triangle of `a`.
void substitute(Stream& stream, const Matrices& a, Triangle triangle, const Matrices& b,
                const Update& update = subtract_product);

}  // namespace treadle::linalg
