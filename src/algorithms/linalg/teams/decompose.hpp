// QR, eigenvalues and singular values of real or complex matrices of f32 or f64, with at least one row and one column.
// Operands may have any strides and are only read. Results have the operand's type and batch, and their shapes say how
// much is wanted. A vector of results is a matrix of one row.
//
// A small matrix is decomposed in one launch, by a thread, part of a subgroup or a workgroup. A large one takes many
// launches, and its eigenvalues and singular values wait for the device.
#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// How an iteration ended for one matrix. Unless it is Done, that matrix's results are unspecified.
enum class Outcome : std::uint8_t { Done, NotConverged, NotFinite };

/// a = q r, by Householder reflections with LAPACK's signs.
struct QrParts {
  std::optional<Matrices> q;  ///< As many columns as `r` has rows.
  Matrices r;                 ///< As many rows as `a` has, or as the lesser of its sides.
  /// With this the longest remaining column is taken at each step. It gets, as int32, the column of `a` that each
  /// column of q r equals.
  std::optional<Matrices> order{};
};
void decompose_qr(Stream& stream, const Matrices& a, const QrParts& parts);

/// Of the Hermitian matrix that has the lower triangle of `a`: by the QL method if it is small, and else by Jacobi's.
struct EigenParts {
  Matrices values;  ///< Real and ascending.
  std::optional<Matrices> vectors;
  Matrices outcomes;  ///< One u32.
};
void decompose_hermitian(Stream& stream, const Matrices& a, const EigenParts& parts);

/// a = u diag(values) vh, by the one-sided Jacobi method. `a` has at least as many rows as columns.
struct SvdParts {
  struct Vectors {
    Matrices u;  ///< As many columns as `a` has, or square.
    Matrices vh;
  };

  Matrices values;  ///< Real and descending.
  std::optional<Vectors> vectors;
  Matrices outcomes;  ///< One u32.
};
void decompose_singular(Stream& stream, const Matrices& a, const SvdParts& parts);

}  // namespace treadle::linalg
