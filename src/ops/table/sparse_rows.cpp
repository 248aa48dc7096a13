// A sparse matrix crosses the table as a list of its members, in order. Those of a Csr must come from one of these
// rows.
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/table/row.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/random.hpp"
#include "treadle/ops/sparse.hpp"

namespace treadle::table {
namespace {

template <class Member>
Member member_of(const Given& given, std::size_t position) {
  constexpr std::size_t members = 5;
  if (given.list().size() != members) given.refuse("the five members of a sparse matrix");
  return Parameter<Member>::from({given.list()[position], given.caller});
}

}  // namespace

template <>
struct Parameter<sparse::Coo> {
  static sparse::Coo from(const Given& given) {
    return {member_of<Array>(given, 0), member_of<Array>(given, 1), member_of<Array>(given, 2),
            member_of<std::int64_t>(given, 3), member_of<std::int64_t>(given, 4)};
  }
};

template <>
struct Parameter<sparse::Csr> {
  static sparse::Csr from(const Given& given) {
    return {member_of<Array>(given, 0), member_of<Array>(given, 1), member_of<Array>(given, 2),
            member_of<Array>(given, 3), member_of<std::int64_t>(given, 4)};
  }
};

namespace {

using sparse::Coo;
using sparse::Csr;

auto members(const Coo& a) { return std::tuple(a.data, a.row, a.column, a.rows, a.columns); }
auto members(const Csr& a) { return std::tuple(a.data, a.indices, a.indptr, a.tiles, a.columns); }

/// A function that gives a sparse matrix, as one that gives its members.
template <auto Function>
constexpr auto giving_members = []<class Matrix, class... Parameters>(Matrix (*)(Parameters...)) {
  return +[](Parameters... arguments) { return members(Function(arguments...)); };
}(Function);

sparse::Operator square_operator(std::string_view caller, const Csr& a, std::int64_t side) {
  if (a.rows() != side || a.columns != side)
    throw ArgumentError(concat(caller, ": takes a matrix of the shape ", shape_text({side, side}), ", not ",
                               shape_text({a.rows(), a.columns})));
  return [a](const Array& x) { return sparse::matmul(a, x); };
}

/// With no `restart` it is cg().
std::pair<Array, std::int64_t> solve_iteratively(const Csr& a, const Array& b, const std::optional<Array>& start,
                                                 double rtol, double atol, std::optional<std::int64_t> most_iterations,
                                                 const std::optional<Csr>& inverse,
                                                 std::optional<std::int64_t> restart) {
  const std::string_view caller = restart ? "gmres" : "cg";
  sparse::SolverOptions options = {start, rtol, atol, most_iterations};
  ItemType type = promote_types(a.data.dtype(), b.dtype());
  if (inverse) {
    options.preconditioner = square_operator(caller, *inverse, b.size());
    type = promote_types(type, inverse->data.dtype());
  }
  const Array sides = astype(b, linalg::decomposed_type(astype(b, type)));
  const sparse::Operator product = square_operator(caller, a, b.size());
  const auto [x, info] =
      restart ? sparse::gmres(product, sides, options, *restart) : sparse::cg(product, sides, options);
  return {x, info};
}

std::pair<Array, Array> sparse_eigenvalues(const Csr& a, std::int64_t count, const std::string& which,
                                           const std::optional<Array>& start, std::optional<std::int64_t> basis_size,
                                           std::optional<std::int64_t> most_restarts, double tolerance,
                                           bool with_vectors) {
  const ItemType type = linalg::decomposed_type(a.data);
  const Array first = start ? *start : random::Generator(0, a.data.place()).standard_normal({a.rows()}, type.part);
  return sparse::eigsh(square_operator("eigsh", a, first.size()), astype(first, type), count,
                       {which, basis_size, most_restarts, tolerance, with_vectors});
}

const Rows sparse_rows = {
    {"sparse.coo", giving_members<sparse::coo>, "data, row, column, rows, columns -> members..."},
    {"sparse.csr", giving_members<sparse::csr>, "data, indices, indptr, columns -> members..."},
    {"sparse.from_dense", giving_members<sparse::from_dense>, "x -> members..."},
    {"sparse.to_dense", sparse::to_dense, "coo"},
    {"sparse.diags", giving_members<sparse::diags>, "diagonals, offsets, rows, columns -> members..."},
    {"sparse.to_coo", giving_members<sparse::to_coo>, "csr -> members..."},
    {"sparse.to_csr", giving_members<sparse::to_csr>, "coo -> members..."},
    {"sparse.group_by_row", giving_members<sparse::group_by_row>, "coo -> members..."},
    {"sparse.without_zeros", giving_members<sparse::without_zeros>, "coo -> members..."},
    {"sparse.row_sums", sparse::row_sums, "csr"},
    {"sparse.diagonal", sparse::diagonal, "csr, offset"},
    {"sparse.combine", giving_members<sparse::combine>, "operation, coo, other -> members..."},
    {"sparse.multiply", giving_members<sparse::multiply>, "coo, x -> members..."},
    {"sparse.kron", giving_members<sparse::kron>, "coo, other -> members..."},
    {"sparse.matmul_dense", [](const Csr& a, const Array& x) { return sparse::matmul(a, x); }, "csr, x"},
    {"sparse.matmul", [](const Csr& a, const Csr& b) { return members(sparse::matmul(a, b)); },
     "csr, other -> members..."},
    {"sparse.solve", solve_iteratively, "csr, b, x0, rtol, atol, maxiter, inverse, restart -> x, info"},
    {"sparse.eigsh", sparse_eigenvalues, "csr, k, which, v0, ncv, maxiter, tol, with_vectors -> values, vectors"},
};

}  // namespace
}  // namespace treadle::table
