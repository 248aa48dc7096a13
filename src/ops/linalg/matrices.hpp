// Arrays as batches of matrices.
#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/ops/linalg.hpp"

namespace treadle::linalg {

inline std::int64_t rows_of(const Array& x) { return x.shape()[x.ndim() - 2]; }
inline std::int64_t columns_of(const Array& x) { return x.shape().back(); }
/// Its shape without the last two axes, and then `sides`.
Shape batch_of(const Array& x, const Shape& sides = {});

// These throw LinAlgError, starting with `caller`.
void require_matrices(std::string_view caller, const Array& x);
void require_square(std::string_view caller, const Array& x);

/// The type, of f32 or f64, in which it is decomposed.
ItemType decomposed_type(const Array& x);
/// In f64 if its device has that.
Array widest(const Array& x);
/// In f64 at `place`, or under "auto" if that place has no f64, which counts as a fallback.
Array in_double(const Array& x, const Place& place);
/// Brings a result of such work back.
Array from_double(const Array& x, ItemType type, const Place& place);
/// Of the last two axes.
Array adjoint(const Array& x);
Array main_diagonal(const Array& x);

/// An input of a Stage, and where the matrices lie in it.
struct StridedMatrices {
  Array whole;
  Matrices layout;  ///< Without its buffer.

  /// `x` broadcast to a batch.
  StridedMatrices(const Array& x, const Shape& batch);
};

inline Matrices in_buffer(Matrices layout, const Buffer<>& items) {
  layout.items = items;
  return layout;
}

/// How a Stage's name ends if a vendor's library may serve it.
std::string vendor_note(std::string_view library);

/// The inverse, with NaN for a singular matrix, and without waiting.
Array unchecked_inverse(const Array& x);
/// The same for solve(), where the matrices are known to be regular. Both have one type and one batch.
Array unchecked_solution(const Array& a, const Array& b);

}  // namespace treadle::linalg
