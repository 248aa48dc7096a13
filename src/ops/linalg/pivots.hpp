// What a factorisation's pivots say about the matrix.
#pragma once

#include "treadle/array/array.hpp"

namespace treadle::linalg {

/// In rising order.
enum class Doubt : std::uint8_t {
  None,
  MaybeSingular,  ///< A pivot is so small beside the rest of its line that it may be rounding error alone.
  Unreliable,     ///< A pivot has no digits left, or items are so far from 1 that a multiplier may have underflowed.
  NotFinite,
};

/// Whether the exact test of these matrices is too costly to queue without knowing that one of them needs it.
bool is_large(const Array& matrices);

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
