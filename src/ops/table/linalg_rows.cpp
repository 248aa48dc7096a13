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
    {"matmul", matmul},
    {"tensordot", static_cast<Array (*)(const Array&, const Array&, std::int64_t)>(tensordot)},
    {"tensordot_along", static_cast<Array (*)(const Array&, const Array&, const Shape&, const Shape&)>(tensordot)},
    {"dot", [](const Array& a, const Array& b) { return dot(a, b); }},
    {"inner", inner},
    {"outer", outer},
    {"cross", [](const Array& a, const Array& b, std::int64_t axis) { return cross(a, b, axis); }},
    {"trace", static_cast<Array (*)(const Array&, std::int64_t, std::int64_t, std::int64_t, OptionalType)>(trace)},
    {"set_vendor_libraries", set_vendor_libraries},
    {"suggest_openblas", suggest_openblas},
    {"linalg.vector_norm", linalg::vector_norm},
    {"linalg.matrix_norm", linalg::matrix_norm},
    {"linalg.norm", linalg::norm},
    {"linalg.issymmetric", linalg::issymmetric},
    {"linalg.ishermitian", linalg::ishermitian},
    {"linalg.bandwidth", linalg::bandwidth},
    {"linalg.cholesky", linalg::cholesky},
    {"linalg.lu",
     [](const Array& x) {
       const auto [rows, l, u] = linalg::lu(x);
       return std::array{rows, l, u};
     }},
    {"linalg.det", linalg::det},
    {"linalg.slogdet", linalg::slogdet},
    {"linalg.inv", linalg::inv},
    {"linalg.solve", linalg::solve},
    {"linalg.solve_triangular", linalg::solve_triangular},
    {"linalg.matrix_power", linalg::matrix_power},
    {"linalg.qr", linalg::qr},
    {"linalg.svd",
     [](const Array& x, bool full_matrices) {
       const auto [u, s, vh] = linalg::svd(x, full_matrices);
       return std::array{u, s, vh};
     }},
    {"linalg.svdvals", linalg::svdvals},
    {"linalg.eigh", linalg::eigh},
    {"linalg.eigvalsh", linalg::eigvalsh},
    {"linalg.eig", linalg::eig},
    {"linalg.eigvals", linalg::eigvals},
    {"linalg.pinv", linalg::pinv},
    {"linalg.matrix_rank", linalg::matrix_rank},
    {"linalg.lstsq",
     [](const Array& a, const Array& b, std::optional<double> rtol) {
       const auto [x, residuals, rank, s] = linalg::lstsq(a, b, rtol);
       return std::array{x, residuals, rank, s};
     }},
    {"linalg.cond", linalg::cond},
};

}  // namespace
}  // namespace treadle::table
