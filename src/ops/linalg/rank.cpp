// What rests on singular values. They are found in f64, and all that follows stays in f64, as in NumPy: in f32 the
// small ones, which are real data in a badly scaled problem, would be lost to rounding.
#include <cmath>

#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/scaling.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {
namespace {

constexpr double double_epsilon = 0x1p-52;
/// NumPy's default for pinv().
constexpr double pinv_tolerance = 1e-15;

/// A tolerance for each matrix of `x`, beside its singular values.
Array beside_values(const Array& tolerance, const Array& x) {
  const Array wide = in_double(tolerance, x.place());
  return wide.ndim() == 0 ? wide : expand_dims(wide, -1);
}

/// Each matrix in f64 and near 1, so that neither its singular values nor their reciprocals overflow.
Scaled prepared(const Array& x, const Place& place) { return near_one(in_double(x, place), {-2, -1}); }

/// The size of rounding errors in the singular values of `x`, relative to the largest.
double noise_level(const Array& x, double epsilon = double_epsilon) {
  return epsilon * static_cast<double>(std::max(rows_of(x), columns_of(x)));
}

/// Which singular values do not count as 0.
Array significant(const Array& s, const Array& rtol) { return s > s.at({ellipsis, Slice{0, 1}}) * rtol; }

// In a large matrix, values between NumPy's tolerance and the noise level may be either. Those that come of badly
// scaled rows or columns grow when the matrix is equilibrated, and rounding errors do not.
Array significant_by_default(const Array& x, const Array& s) {
  Array kept = significant(s, pinv_tolerance);
  const Array certain = significant(s, noise_level(x));
  if (!any(kept & !certain).item<bool>()) return kept;
  const Array balanced = svdvals(near_one(near_one(x, -2).fraction, -1).fraction);
  return kept & (certain | significant(balanced, noise_level(x)));
}

/// The pseudo-inverse times b, given U* b.
Array least_solution(const Svd& parts, const Array& kept, const Array& projected) {
  return matmul(adjoint(parts.vh), where(expand_dims(kept, -1), projected / expand_dims(parts.s, -1), 0));
}

}  // namespace

Array pinv(const Array& x, const std::optional<Array>& rtol) {
  require_matrices("pinv", x);
  const auto [wide, exponent] = prepared(x, x.place());
  const Svd parts = svd(wide, false);
  const Array kept = rtol ? significant(parts.s, beside_values(*rtol, x)) : significant_by_default(wide, parts.s);
  const Scaled inverse = {least_solution(parts, kept, adjoint(parts.u)), -exponent};
  return from_double(inverse.value(), decomposed_type(x), x.place());
}

Array matrix_rank(const Array& x, const std::optional<Array>& rtol, const std::optional<Array>& atol) {
  if (rtol && atol) throw ArgumentError("matrix_rank: takes a relative or an absolute tolerance, not both");
  if (x.ndim() < 2) return astype(any(x), int64);
  const auto [wide, exponent] = prepared(x, x.place());
  const Array s = svdvals(wide);
  // The rank is that of the matrix before its items were rounded, so their own precision counts here.
  const double epsilon = ops::working_part(x.dtype().part) == DType::F32 ? 0x1p-23 : double_epsilon;
  const Array kept = atol ? Scaled{s, squeeze(exponent, -1)}.value() > beside_values(*atol, x)
                          : significant(s, beside_values(rtol.value_or(noise_level(x, epsilon)), x));
  return from_double(count_nonzero(kept, -1), int64, x.place());
}

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rtol) {
  if (a.ndim() != 2 || b.ndim() == 0 || b.ndim() > 2 || b.shape()[0] != rows_of(a)) {
    throw LinAlgError(concat("lstsq: takes a matrix, and a vector or a matrix with as many rows, not the shapes ",
                             shape_text(a.shape()), " and ", shape_text(b.shape())));
  }
  const Place place = common_place("lstsq", std::array{a, b});
  const ItemType type = promote_types(decomposed_type(a), decomposed_type(b));
  const auto [matrix, exponent] = prepared(a, place);
  // Each right side is scaled no more than it must be, since its small items may stand alone.
  constexpr int safe_exponent = 900;
  const Array columns = in_double(b.ndim() == 1 ? expand_dims(b, 1) : b, place);
  const Array greatest = greatest_exponent(columns, 0);
  const Array side_exponents = greatest - clip(greatest, -safe_exponent, safe_exponent);
  const Array sides = scaled_down(columns, side_exponents);
  const Svd parts = svd(matrix, false);
  // LAPACK takes a negative tolerance to mean epsilon.
  if (rtol && *rtol < 0) rtol = double_epsilon;
  const Array kept = significant(parts.s, rtol.value_or(noise_level(a)));
  const Array solution = least_solution(parts, kept, matmul(adjoint(parts.u), sides));
  const Array x = Scaled{solution, side_exponents - exponent}.value();
  const Array rank = count_nonzero(kept);
  const bool has_residuals = rows_of(a) > columns_of(a) && rank.item<std::int64_t>() == columns_of(a);
  const Array residuals = has_residuals
                              ? sum(square(abs(Scaled{sides - matmul(matrix, solution), side_exponents}.value())), 0)
                              : zeros({0}, ItemType(type.part), place);
  return {.x = from_double(b.ndim() == 1 ? squeeze(x, 1) : x, type, place),
          .residuals = from_double(residuals, type.part, place),
          .rank = from_double(rank, int64, place),
          .s = from_double(Scaled{parts.s, squeeze(exponent)}.value(), type.part, place)};
}

Array cond(const Array& x, const NormOrder& order) {
  require_matrices("cond", x);
  if (rows_of(x) == 0 || columns_of(x) == 0) throw LinAlgError("cond: an empty matrix has no condition number");
  const auto ratio = [&] {
    if (const double* number = std::get_if<double>(&order); number != nullptr && std::abs(*number) == 2) {
      const Array s = svdvals(prepared(x, x.place()).fraction);
      const Array largest = s.at({ellipsis, 0});
      const Array least = s.at({ellipsis, -1});
      return from_double(*number > 0 ? largest / least : least / largest, decomposed_type(x).part, x.place());
    }
    require_square("cond", x);
    // The ratio does not depend on the matrix's scale, but the range of each norm does.
    const Array scaled = near_one(astype(x, decomposed_type(x)), {-2, -1}).fraction;
    const Array inverse = unchecked_inverse(scaled);
    const Array finite = isfinite(inverse);
    const Array product = matrix_norm(scaled, false, order) * matrix_norm(where(finite, inverse, 0), false, order);
    return where(all(finite, {-2, -1}), product, NAN);
  }();
  return where(isnan(ratio) && !any(isnan(x), {-2, -1}), INFINITY, ratio);
}

}  // namespace treadle::linalg
