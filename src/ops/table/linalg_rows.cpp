// The rows of products and linear algebra.
#include "ops/table/row.hpp"
#include "treadle/ops/linalg.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/vendor/libraries.hpp"

namespace treadle::table {

template <>
struct Parameter<linalg::NormOrder> {
  static linalg::NormOrder from(const Given& given) {
    if (given.datum.get_if<std::string>() != nullptr) return given.text();
    return given.real();
  }
};

namespace {

const Rows linalg_rows = {
    {"matmul", matmul, "a, b"},
    {"tensordot", static_cast<Array (*)(const Array&, const Array&, std::int64_t)>(tensordot), "a, b, axes"},
    {"tensordot_along", static_cast<Array (*)(const Array&, const Array&, const Shape&, const Shape&)>(tensordot),
     "a, b, a_axes, b_axes"},
    {"dot", [](const Array& a, const Array& b) { return dot(a, b); }, "a, b, out=None",
     "Sums products over the last axis of a and the last but one of b."},
    {"inner", inner, "a, b, /", "Sums products over the last axis of each."},
    {"outer", outer, "a, b, out=None", "The product of each item of a with each of b, as a matrix."},
    {"cross", [](const Array& a, const Array& b, std::int64_t axis) { return cross(a, b, axis); },
     "x1, x2, /, *, axis=-1", "The cross product of vectors of 3 along an axis."},
    {"trace", static_cast<Array (*)(const Array&, std::int64_t, std::int64_t, std::int64_t, OptionalType)>(trace),
     "x, offset, first, second, type"},
    {"set_vendor_libraries", set_vendor_libraries, "enabled"},
    {"suggest_library", suggest_library, "name, path"},
    {"linalg.vector_norm", linalg::vector_norm, "x, /, *, axis=None, keepdims=False, ord=2",
     "sum(abs(x) ** ord) ** (1 / ord). An ord of 0 counts, and inf and -inf give the extremes."},
    {"linalg.matrix_norm", linalg::matrix_norm, "x, keepdims, order"},
    {"linalg.norm", linalg::norm, "x, ord: float | str | None=None, axis=None, keepdims=False",
     "vector_norm() along one axis, or matrix_norm() along two."},
    {"linalg.issymmetric", linalg::issymmetric, "a, atol=None, rtol=None",
     "Whether each matrix equals its transpose: exactly, unless a tolerance is given."},
    {"linalg.ishermitian", linalg::ishermitian, "a, atol=None, rtol=None",
     "Whether each matrix equals its conjugate transpose: exactly, unless a tolerance is given."},
    {"linalg.bandwidth", linalg::bandwidth, "a -> below, above",
     "How far below the diagonal, and how far above it, an item is not 0."},
    {"linalg.cholesky", linalg::cholesky, "x, /, *, upper=False",
     "The lower triangular L for which x = L @ conj(L).mT, or its conjugate transpose."},
    {"linalg.lu",
     [](const Array& x) {
       const auto [rows, l, u] = linalg::lu(x);
       return std::array{rows, l, u};
     },
     "x -> rows, l, u"},
    {"linalg.det", linalg::det, "x, /", "The determinant."},
    {"linalg.slogdet", linalg::slogdet, "x -> sign, logarithm"},
    {"linalg.inv", linalg::inv, "x, /", "The inverse."},
    {"linalg.solve", linalg::solve, "x1, x2, /", "The x for which x1 @ x = x2, where x2 is one vector or matrices."},
    {"linalg.solve_triangular", linalg::solve_triangular, "a, b, lower, unit_diagonal"},
    {"linalg.matrix_power", linalg::matrix_power, "x, exponent"},
    {"linalg.qr", linalg::qr, "x, mode -> q, r"},
    {"linalg.pivoted_qr",
     [](const Array& x, std::string_view mode) {
       const auto [q, r, order] = linalg::pivoted_qr(x, mode);
       return std::array{q, r, order};
     },
     "x, mode -> q, r, order"},
    {"linalg.expm", linalg::expm, "A", "The matrix exponential."},
    {"linalg.svd",
     [](const Array& x, bool full_matrices) {
       const auto [u, s, vh] = linalg::svd(x, full_matrices);
       return std::array{u, s, vh};
     },
     "x, full_matrices -> u, s, vh"},
    {"linalg.svdvals", linalg::svdvals, "x, /", "The singular values, descending."},
    {"linalg.eigh", linalg::eigh, "x, upper -> values, vectors"},
    {"linalg.eigvalsh", linalg::eigvalsh, "x, upper"},
    {"linalg.eig", linalg::eig, "x -> values, vectors"},
    {"linalg.eigvals", linalg::eigvals, "x, /", "The eigenvalues of eig()."},
    {"linalg.pinv", linalg::pinv, "x, rtol"},
    {"linalg.matrix_rank", linalg::matrix_rank, "x, rtol, atol"},
    {"linalg.lstsq",
     [](const Array& a, const Array& b, std::optional<double> rtol) {
       const auto [x, residuals, rank, s] = linalg::lstsq(a, b, rtol);
       return std::array{x, residuals, rank, s};
     },
     "a, b, rcond=None -> x, residuals, rank, s",
     "The least x that minimises norm(a @ x - b), the squared residuals, and the rank and singular values of a."},
    {"linalg.cond", linalg::cond, "x, order"},
};

}  // namespace
}  // namespace treadle::table
