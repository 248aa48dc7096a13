// QR, eigenvalues of Hermitian matrices and singular values, on the device.
#include "vendor/decompositions.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/matrix_stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::linalg {
namespace {

/// A matrix with no items has identities as its factors.
Array empty_factor(const Array& x, std::int64_t rows, std::int64_t columns) {
  return broadcast_to(eye(rows, columns, 0, x.dtype(), x.place()), batch_of(x, {rows, columns}));
}

Array no_values(const Array& x) {
  return zeros(batch_of(x, {std::min(rows_of(x), columns_of(x))}), ItemType(x.dtype().part), x.place());
}

/// Waits for the outcomes.
void require_done(std::string_view caller, const Array& outcomes) {
  const auto worst = static_cast<Outcome>(greatest_flag(outcomes));
  if (worst == Outcome::NotFinite) throw LinAlgError(concat(caller, ": a matrix holds infinity or NaN"));
  if (worst == Outcome::NotConverged) throw LinAlgError(concat(caller, ": the iteration did not converge"));
}

PivotedQr factored_qr(const Array& operand, std::string_view mode, bool pivots) {
  require_matrices("qr", operand);
  if (mode != "reduced" && mode != "complete" && mode != "r")
    throw ArgumentError(concat("qr: mode is 'reduced', 'complete' or 'r', not '", mode, "'"));
  const Array x = astype(operand, decomposed_type(operand));
  const std::int64_t rows = rows_of(x);
  const std::int64_t columns = columns_of(x);
  const std::int64_t inner = mode == "complete" ? rows : std::min(rows, columns);
  const std::int64_t q_columns = mode == "r" ? 0 : inner;
  if (x.size() == 0) {
    return {empty_factor(x, rows, q_columns), empty_factor(x, inner, columns),
            broadcast_to(arange(0, columns, 1, int32, x.place()), batch_of(x, {columns}))};
  }
  MatrixStage stage("qr", x, 1.0 / 16);
  stage.add_output({inner, columns}, x.dtype());
  stage.add_output({rows, q_columns}, x.dtype());
  stage.add_output({pivots ? columns : 0}, int32);
  const auto made = stage.run([](Stream& stream, const MatrixStage::Operands& given) {
    const QrParts parts = {given.output(1), *given.output(0), given.output(2)};
    const Matrices& a = given.inputs[0];
    if (given.may_use_lapack && vendor::lapack_qr(stream, a, parts)) return;
    if (!vendor::cusolver_qr(stream, a, parts)) decompose_qr(stream, a, parts);
  });
  return {made[1], made[0], made[2]};
}

std::pair<Array, Array> hermitian_eigen(std::string_view caller, const Array& operand, bool upper, bool with_vectors) {
  require_square(caller, operand);
  // The lower triangle of the adjoint stands for the same matrix. The stage conjugates as it reads.
  const Array x = astype(upper ? matrix_transpose(operand) : operand, decomposed_type(operand));
  const std::int64_t side = rows_of(x);
  if (x.size() == 0) return {no_values(x), x};
  MatrixStage stage(caller, x, 1.0 / 4);
  stage.add_output({side}, x.dtype().part);
  stage.add_output({side, with_vectors ? side : 0}, x.dtype());
  stage.add_output({}, uint32);
  const auto made = stage.run([upper](Stream& stream, const MatrixStage::Operands& given) {
    const EigenParts parts = {*given.output(0), given.output(1), *given.output(2)};
    const Matrices a = upper ? given.inputs[0].transposed().adjoint() : given.inputs[0];
    if (given.may_use_lapack && vendor::lapack_hermitian(stream, a, parts)) return;
    if (!vendor::cusolver_hermitian(stream, a, parts)) decompose_hermitian(stream, a, parts);
  });
  require_done(caller, made[2]);
  return {made[0], made[1]};
}

enum class SingularVectors : std::uint8_t { None, Thin, Full };

Svd singular_parts(std::string_view caller, const Array& operand, SingularVectors wanted) {
  require_matrices(caller, operand);
  const Array x = astype(operand, decomposed_type(operand));
  const std::int64_t rows = rows_of(x);
  const std::int64_t columns = columns_of(x);
  const auto kept = [&](std::int64_t side) {
    const std::int64_t count = wanted == SingularVectors::Full ? side : std::min(rows, columns);
    return wanted == SingularVectors::None ? 0 : count;
  };
  if (x.size() == 0) return {empty_factor(x, rows, kept(rows)), no_values(x), empty_factor(x, kept(columns), columns)};
  MatrixStage stage(caller, x, 1.0 / 2);
  stage.add_output({rows, kept(rows)}, x.dtype());
  stage.add_output({std::min(rows, columns)}, x.dtype().part);
  stage.add_output({kept(columns), columns}, x.dtype());
  stage.add_output({}, uint32);
  const auto made = stage.run([is_wide = rows < columns](Stream& stream, const MatrixStage::Operands& given) {
    // The transpose of u s vh is an SVD of the transpose.
    SvdParts parts = {*given.output(1), std::nullopt, *given.output(3)};
    if (const auto u = given.output(0), vh = given.output(2); u && vh)
      parts.vectors = is_wide ? SvdParts::Vectors{vh->transposed(), u->transposed()} : SvdParts::Vectors{*u, *vh};
    const Matrices a = is_wide ? given.inputs[0].transposed() : given.inputs[0];
    if (given.may_use_lapack && vendor::lapack_singular(stream, a, parts)) return;
    if (!vendor::cusolver_singular(stream, a, parts)) decompose_singular(stream, a, parts);
  });
  require_done(caller, made[3]);
  return {made[0], made[1], made[2]};
}

}  // namespace

std::pair<Array, Array> qr(const Array& x, std::string_view mode) {
  const PivotedQr parts = factored_qr(x, mode, false);
  return {parts.q, parts.r};
}

PivotedQr pivoted_qr(const Array& x, std::string_view mode) { return factored_qr(x, mode, true); }

Svd svd(const Array& x, bool full_matrices) {
  return singular_parts("svd", x, full_matrices ? SingularVectors::Full : SingularVectors::Thin);
}

Array svdvals(const Array& x) { return singular_parts("svdvals", x, SingularVectors::None).s; }

std::pair<Array, Array> eigh(const Array& x, bool upper) { return hermitian_eigen("eigh", x, upper, true); }

Array eigvalsh(const Array& x, bool upper) { return hermitian_eigen("eigvalsh", x, upper, false).first; }

}  // namespace treadle::linalg
