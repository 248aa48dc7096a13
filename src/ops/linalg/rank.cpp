// What rests on singular values.
#include <cmath>

#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

/// A tolerance for each matrix, beside its singular values.
Array beside_values(const Array& tolerance) { return tolerance.ndim() == 0 ? tolerance : expand_dims(tolerance, -1); }

double epsilon_of(const Array& s) { return s.dtype() == float32 ? 0x1p-23 : 0x1p-52; }

/// Which of the singular values of `x` do not count as 0.
Array significant(const Array& x, const Array& s, const std::optional<Array>& rtol) {
  const auto longer = static_cast<double>(std::max(rows_of(x), columns_of(x)));
  return s > s.at({ellipsis, Slice{0, 1}}) * beside_values(rtol.value_or(epsilon_of(s) * longer));
}

/// V with each column divided by its singular value, or 0.
Array scaled_right_vectors(const Svd& parts, const Array& kept) {
  return adjoint(parts.vh) * expand_dims(where(kept, 1 / parts.s, 0), -2);
}

}  // namespace

Array pinv(const Array& x, const std::optional<Array>& rtol) {
  require_matrices("pinv", x);
  const Svd parts = svd(x, false);
  return matmul(scaled_right_vectors(parts, significant(x, parts.s, rtol)), adjoint(parts.u));
}

Array matrix_rank(const Array& x, const std::optional<Array>& rtol, const std::optional<Array>& atol) {
  if (rtol && atol) throw ArgumentError("matrix_rank: takes a relative or an absolute tolerance, not both");
  if (x.ndim() < 2) return astype(any(x), int64);
  const Array s = svdvals(x);
  return count_nonzero(atol ? s > beside_values(*atol) : significant(x, s, rtol), -1);
}

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rtol) {
  if (a.ndim() != 2 || b.ndim() == 0 || b.ndim() > 2 || b.shape()[0] != rows_of(a)) {
    throw LinAlgError(concat("lstsq: takes a matrix, and a vector or a matrix with as many rows, not the shapes ",
                             shape_text(a.shape()), " and ", shape_text(b.shape())));
  }
  const ItemType type = promote_types(decomposed_type(a), decomposed_type(b));
  const Array sides = astype(b.ndim() == 1 ? expand_dims(b, 1) : b, type);
  const Svd parts = svd(astype(a, type), false);
  // LAPACK takes a negative tolerance to mean epsilon.
  if (rtol && *rtol < 0) rtol = epsilon_of(parts.s);
  const Array kept = significant(a, parts.s, rtol);
  const Array x = matmul(scaled_right_vectors(parts, kept), matmul(adjoint(parts.u), sides));
  const Array rank = count_nonzero(kept);
  const bool has_residuals = rows_of(a) > columns_of(a) && rank.item<std::int64_t>() == columns_of(a);
  return {.x = b.ndim() == 1 ? squeeze(x, 1) : x,
          .residuals = has_residuals ? sum(square(abs(sides - matmul(astype(a, type), x))), 0)
                                     : zeros({0}, ItemType(type.part), x.place()),
          .rank = rank,
          .s = parts.s};
}

Array cond(const Array& x, const NormOrder& order) {
  require_matrices("cond", x);
  if (rows_of(x) == 0 || columns_of(x) == 0) throw LinAlgError("cond: an empty matrix has no condition number");
  const auto ratio = [&] {
    if (const double* number = std::get_if<double>(&order); number != nullptr && std::abs(*number) == 2) {
      const Array s = svdvals(x);
      return *number > 0 ? s.at({ellipsis, 0}) / s.at({ellipsis, -1}) : s.at({ellipsis, -1}) / s.at({ellipsis, 0});
    }
    require_square("cond", x);
    const Array inverse = unchecked_inverse(x);
    const Array finite = isfinite(inverse);
    const Array product = matrix_norm(x, false, order) * matrix_norm(where(finite, inverse, 0), false, order);
    return where(all(finite, {-2, -1}), product, NAN);
  }();
  return where(isnan(ratio) && !any(isnan(x), {-2, -1}), INFINITY, ratio);
}

}  // namespace treadle::linalg
