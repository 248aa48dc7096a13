// The rows of products and linear algebra.
#include "base/lists.hpp"
#include "ops/linalg/scaling.hpp"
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
    {"dot", [](const Array& a, const Array& b) { return dot(a, b); }, "a, b"},
    {"inner", inner, "a, b"},
    {"outer", outer, "a, b"},
    {"cross", [](const Array& a, const Array& b, std::int64_t axis) { return cross(a, b, axis); }, "a, b, axis"},
    {"trace", static_cast<Array (*)(const Array&, std::int64_t, std::int64_t, std::int64_t, OptionalType)>(trace),
     "x, offset, first, second, type"},
    {"balance_factors",
     [](const std::vector<Array>& factors) {
       const linalg::BalancedFactors balanced = linalg::balance_factors(factors);
       return joined({balanced.exponent}, balanced.factors);
     },
     "factors"},
    {"unbalance_product", linalg::unbalance_product, "product, exponent"},
    {"set_vendor_libraries", set_vendor_libraries, "enabled"},
    {"suggest_library", suggest_library, "name, path"},
    {"linalg.vector_norm", linalg::vector_norm, "x, axes, keepdims, order"},
    {"linalg.matrix_norm", linalg::matrix_norm, "x, keepdims, order"},
    {"linalg.norm", linalg::norm, "x, order, axes, keepdims"},
    {"linalg.issymmetric", linalg::issymmetric, "x, atol, rtol"},
    {"linalg.ishermitian", linalg::ishermitian, "x, atol, rtol"},
    {"linalg.bandwidth", linalg::bandwidth, "x -> below, above"},
    {"linalg.cholesky", linalg::cholesky, "x, upper"},
    {"linalg.lu",
     [](const Array& x) {
       const auto [rows, l, u] = linalg::lu(x);
       return std::array{rows, l, u};
     },
     "x -> rows, l, u"},
    {"linalg.det", linalg::det, "x"},
    {"linalg.slogdet", linalg::slogdet, "x -> sign, logarithm"},
    {"linalg.inv", linalg::inv, "x"},
    {"linalg.solve", linalg::solve, "a, b"},
    {"linalg.solve_triangular", linalg::solve_triangular, "a, b, lower, unit_diagonal"},
    {"linalg.matrix_power", linalg::matrix_power, "x, exponent"},
    {"linalg.qr", linalg::qr, "x, mode -> q, r"},
    {"linalg.svd",
     [](const Array& x, bool full_matrices) {
       const auto [u, s, vh] = linalg::svd(x, full_matrices);
       return std::array{u, s, vh};
     },
     "x, full_matrices -> u, s, vh"},
    {"linalg.svdvals", linalg::svdvals, "x"},
    {"linalg.eigh", linalg::eigh, "x, upper -> values, vectors"},
    {"linalg.eigvalsh", linalg::eigvalsh, "x, upper"},
    {"linalg.eig", linalg::eig, "x -> values, vectors"},
    {"linalg.eigvals", linalg::eigvals, "x"},
    {"linalg.pinv", linalg::pinv, "x, rtol"},
    {"linalg.matrix_rank", linalg::matrix_rank, "x, rtol, atol"},
    {"linalg.lstsq",
     [](const Array& a, const Array& b, std::optional<double> rtol) {
       const auto [x, residuals, rank, s] = linalg::lstsq(a, b, rtol);
       return std::array{x, residuals, rank, s};
     },
     "a, b, rtol -> x, residuals, rank, s"},
    {"linalg.cond", linalg::cond, "x, order"},
};

}  // namespace
}  // namespace treadle::table
