// Linear algebra on the last two axes of an array; the others are a batch. Integers become the default float, and
// 16-bit floats f32. docs/reference/linalg.md says what runs where, and what waits.
#pragma once

#include <variant>

#include "treadle/base/error.hpp"
#include "treadle/ops/axes.hpp"

namespace treadle::linalg {

/// A matrix is singular, is not positive definite or has the wrong shape, or an iteration did not converge.
class LinAlgError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// "fro", "nuc", or a number, which may be infinite.
using NormOrder = std::variant<double, std::string>;

/// The axes together count as one vector. `order` may be 0, negative or infinite.
Array vector_norm(const Array& x, const Axes& axes = {}, bool keepdims = false, double order = 2);
/// Of the numbers, `order` takes 1, 2, infinity and their negatives.
Array matrix_norm(const Array& x, bool keepdims = false, const NormOrder& order = "fro");
/// One or the other, by the number of axes.
Array norm(const Array& x, const std::optional<NormOrder>& order = {}, const Axes& axes = {}, bool keepdims = false);

// Exact, unless a tolerance is given; the other is then 0.
Array issymmetric(const Array& x, std::optional<double> atol = {}, std::optional<double> rtol = {});
Array ishermitian(const Array& x, std::optional<double> atol = {}, std::optional<double> rtol = {});
/// How far below the diagonal, and above it, an item is not 0.
std::pair<Array, Array> bandwidth(const Array& x);

/// Reads the triangle that it gives.
Array cholesky(const Array& x, bool upper = false);

/// Of an m x n matrix, with k the lesser side: `l` is m x k with a diagonal of ones, and `u` is k x n.
struct Lu {
  Array rows;  ///< x is l[rows] u.
  Array l;
  Array u;
};
/// With partial pivoting. It takes a singular matrix, and does not wait.
Lu lu(const Array& x);

/// The determinant of each matrix. It is exactly 0 for a singular one. This and slogdet() wait only if the matrices
/// have more than 128 rows.
Array det(const Array& x);
/// The determinant's sign, and the logarithm of its size.
std::pair<Array, Array> slogdet(const Array& x);
/// This and the solves wait for one flag, and throw LinAlgError if a matrix is singular, but not if it is merely
/// ill-conditioned.
Array inv(const Array& x);
/// `b` is one vector, or matrices whose batch broadcasts with that of `a`.
Array solve(const Array& a, const Array& b);
Array solve_triangular(const Array& a, const Array& b, bool lower = false, bool unit_diagonal = false);
/// A negative exponent takes inv() first.
Array matrix_power(const Array& x, std::int64_t exponent);

/// The matrix exponential. It waits once, to learn how many squarings it takes.
Array expm(const Array& x);

/// `mode` is "reduced", "complete", or "r", for which Q has no columns.
std::pair<Array, Array> qr(const Array& x, std::string_view mode = "reduced");

/// The columns of x in that order are q r, and the diagonal of `r` descends in size.
struct PivotedQr {
  Array q;
  Array r;
  Array order;  ///< int32
};
PivotedQr pivoted_qr(const Array& x, std::string_view mode = "reduced");

// These wait for one flag, and throw LinAlgError if a matrix holds infinity or NaN.

/// x is u diag(s) vh. `s` is real and descends.
struct Svd {
  Array u;
  Array s;
  Array vh;
};
/// With `full_matrices`, `u` and `vh` are square. svdvals() gives `s` alone, which is cheaper.
Svd svd(const Array& x, bool full_matrices = true);
Array svdvals(const Array& x);

/// Ascending values, and vectors as columns, from one triangle.
std::pair<Array, Array> eigh(const Array& x, bool upper = false);
Array eigvalsh(const Array& x, bool upper = false);
/// Complex, whatever `x` is. These two run in LAPACK on the host.
std::pair<Array, Array> eig(const Array& x);
Array eigvals(const Array& x);

// These work in f64. Singular values up to `rtol` times the largest count as 0.

/// The default is 1e-15. Larger values that are only the decomposition's rounding errors count as 0 too.
Array pinv(const Array& x, const std::optional<Array>& rtol = {});
/// The default is the epsilon of the items' type times the longer side. `atol` bounds the values themselves instead.
Array matrix_rank(const Array& x, const std::optional<Array>& rtol = {}, const std::optional<Array>& atol = {});

/// The x of least norm among those that bring a x nearest to b, with the rank and singular values of `a`.
struct LeastSquares {
  Array x;
  Array residuals;  ///< Empty unless `a` has full rank and more rows than columns.
  Array rank;
  Array s;
};
/// For one matrix. The default is the epsilon of f64 times the longer side.
LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rtol = {});

/// Infinite for a singular matrix. An order other than 2 and -2 needs no singular values but those of "nuc".
Array cond(const Array& x, const NormOrder& order = 2.0);

}  // namespace treadle::linalg
