// Sparse matrices of any item type, and iterative solvers. docs/reference/sparse.md is their manual.
//
// Indices are int32, so a side, and the entries and rows together, are below 2^31 - 1024. A function waits if the
// number of entries in its result depends on the data.
#pragma once

#include "treadle/ops/linalg.hpp"

namespace treadle::sparse {

/// Entries in any order. Those at one place add up.
struct Coo {
  Array data;
  Array row;
  Array column;
  std::int64_t rows;
  std::int64_t columns;
};

/// Row r has the entries from indptr[r] to below indptr[r + 1], and `indices` has their columns. Make one with csr(),
/// after which only `data` may be replaced.
struct Csr {
  Array data;
  Array indices;
  Array indptr;
  Array tiles;  ///< How products share out their work.
  std::int64_t columns;

  std::int64_t rows() const { return indptr.size() - 1; }
};

// These two wait, and throw ArgumentError if an index is out of range or `indptr` does not ascend from 0.
Coo coo(const Array& data, const Array& row, const Array& column, std::int64_t rows, std::int64_t columns);
Csr csr(const Array& data, const Array& indices, const Array& indptr, std::int64_t columns);

/// The items that are not 0.
Coo from_dense(const Array& x);
Array to_dense(const Coo& a);
/// Each diagonal is one number, or a vector of at least its length.
Coo diags(const std::vector<Array>& diagonals, const Shape& offsets, std::int64_t rows, std::int64_t columns);

Coo to_coo(const Csr& a);
/// Sorted by column within each row, with the entries of one place summed.
Csr to_csr(const Coo& a);
/// The same entries, sorted only by row.
Csr group_by_row(const Coo& a);
Coo without_zeros(const Coo& a);

inline Coo transpose(const Coo& a) { return {a.data, a.column, a.row, a.columns, a.rows}; }
/// Those of each row. Narrow integers are widened, as by sum().
Array row_sums(const Csr& a);
Array diagonal(const Csr& a, std::int64_t offset = 0);

/// `operation` is "add", "subtract", "multiply", "minimum" or "maximum". Results that are 0 are left out.
Csr combine(std::string_view operation, const Coo& a, const Coo& b);
/// Item by item, with a dense array that broadcasts to its shape.
Coo multiply(const Coo& a, const Array& x);
Coo kron(const Coo& a, const Coo& b);

/// With a vector or a matrix.
Array matmul(const Csr& a, const Array& x);
/// It holds all products of two entries at once.
Csr matmul(const Csr& a, const Csr& b);

/// Multiplies a vector by a square matrix.
using Operator = std::function<Array(const Array&)>;

/// A solver stops once the norm of b - a x is within either tolerance, of which `rtol` is relative to that of b.
struct SolverOptions {
  std::optional<Array> start{};
  double rtol = 1e-5;
  double atol = 0;
  /// Ten times the side by default. Those of gmres() are its cycles.
  std::optional<std::int64_t> most_iterations{};
  /// An approximate inverse.
  Operator preconditioner{};
};

struct Solution {
  Array x;
  std::int64_t info;  ///< 0 if it converged, and otherwise the limit on iterations.
};

// These work in the type of `b`, which is f32, f64 or complex, and which the operators keep.

/// Conjugate gradients, for a Hermitian positive definite matrix.
Solution cg(const Operator& a, const Array& b, const SolverOptions& options = {});
/// Restarted GMRES, preconditioned from the right.
Solution gmres(const Operator& a, const Array& b, const SolverOptions& options = {}, std::int64_t restart = 20);

struct EigenOptions {
  /// The largest or smallest in magnitude, "LM" and "SM", or in value, "LA" and "SA".
  std::string which = "LM";
  std::optional<std::int64_t> basis_size{};     ///< By default 2 count + 1, and at least 20.
  std::optional<std::int64_t> most_restarts{};  ///< By default ten times the side.
  double tolerance = 0;                         ///< Of a residual over its value. It is at least epsilon.
  /// Without them there are no columns, and the values are in ARPACK's order, which has the most wanted last.
  bool with_vectors = true;
};

/// Some eigenvalues of a Hermitian matrix, ascending, and their vectors as columns, by thick-restart Lanczos from the
/// vector `start`. Throws LinAlgError if they do not converge.
std::pair<Array, Array> eigsh(const Operator& a, const Array& start, std::int64_t count,
                              const EigenOptions& options = {});

}  // namespace treadle::sparse
