// What a factorisation's pivots say about the matrix.
#pragma once

#include "algorithms/linalg/teams/elimination.hpp"
#include "treadle/array/array.hpp"

namespace treadle::linalg {

/// Whether the exact test of these matrices is too costly to queue without knowing that one of them needs it.
bool is_large(const Array& matrices);

/// For each matrix, whether it is a suspect and is singular in exact arithmetic. The suspects are finite.
Array exactly_singular(const Array& matrices, const Array& suspects);
/// Whether a Doubt calls for that test.
Array are_suspects(const Array& doubts);

/// Waits for the flags, which are one for each matrix, and throws LinAlgError if one is set.
void refuse_if_any(std::string_view caller, const Array& flags, std::string_view fault);

/// The pivots of square matrices that have been factored.
class Pivots {
 public:
  enum class Of : std::uint8_t { Lu, Cholesky };

  /// Reads the lower triangle of `factor`, which is Cholesky's L or the transpose of LU's U.
  Pivots(Of factorisation, const Array& factor);

  /// The greatest in the batch, or Unreliable if that is more and the bool `also_unreliable` holds. It waits once.
  Doubt doubt(const std::optional<Array>& also_unreliable = {}) const;
  /// For each of the matrices that were factored, whether a pivot is 0 or would be in exact arithmetic. It waits if
  /// they are large.
  Array are_singular(const Array& matrices) const;

 private:
  bool has_exact_test_;
  Array diagonal_;
  Array doubts_;  ///< For each item that is examined.
};

}  // namespace treadle::linalg
