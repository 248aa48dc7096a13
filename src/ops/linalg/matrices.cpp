#include "ops/linalg/matrices.hpp"

#include "array/record/views.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::linalg {

Shape batch_of(const Array& x, const Shape& sides) { return joined(sublist(x.shape(), 0, x.ndim() - 2), sides); }

void require_matrices(std::string_view caller, const Array& x) {
  if (x.ndim() < 2) throw LinAlgError(concat(caller, ": takes matrices, not the shape ", shape_text(x.shape())));
}

void require_square(std::string_view caller, const Array& x) {
  if (x.ndim() < 2 || rows_of(x) != columns_of(x))
    throw LinAlgError(concat(caller, ": takes square matrices, not the shape ", shape_text(x.shape())));
}

ItemType decomposed_type(const Array& x) {
  return ops::is_inexact(x.dtype()) ? ops::working_type(x.dtype()) : x.place().default_float();
}

Array widest(const Array& x) {
  return x.dtype().part == DType::F64 ? x : astype(x, {x.place().default_float().part, x.dtype().is_complex});
}

Array in_double(const Array& x, const Place& place) {
  if (place.default_float() != float64)
    note_fallback(concat("a cutoff of singular values needs f64, which ", place.name(), " lacks"));
  return astype(place.default_float() == float64 ? x : x.to_device(Place::automatic()),
                {DType::F64, x.dtype().is_complex});
}

Array from_double(const Array& x, ItemType type, const Place& place) { return astype(x, type).to_device(place); }

Array adjoint(const Array& x) { return matrix_transpose(x.dtype().is_complex ? conj(x) : x); }

Array main_diagonal(const Array& x) { return diagonal(x, 0, -2, -1); }

StridedMatrices::StridedMatrices(const Array& x, const Shape& batch) {
  const lazy::StridedItems items = lazy::strided_items(x);
  whole = items.whole;
  layout = {.items = {},
            .is_complex = x.dtype().is_complex,
            .rows = static_cast<std::uint64_t>(rows_of(x)),
            .columns = static_cast<std::uint64_t>(columns_of(x)),
            .row_stride = items.layout.strides[x.ndim() - 2],
            .column_stride = items.layout.strides.back(),
            .offset = items.layout.offset};
  const std::size_t added = batch.size() + 2 - x.ndim();
  for (std::size_t axis = 0; axis < batch.size(); ++axis) {
    if (batch[axis] == 1) continue;
    const std::int64_t stride = axis < added || x.shape()[axis - added] == 1 ? 0 : items.layout.strides[axis - added];
    Matrices::Axis& last = layout.batch.back();
    if (last.side == 1 || last.stride == stride * batch[axis]) {
      last = {last.side * batch[axis], stride};
    } else {
      layout.batch.push_back({static_cast<std::uint64_t>(batch[axis]), stride});
    }
  }
}

std::string vendor_note(std::string_view library) { return library.empty() ? "" : concat(" with ", library); }

}  // namespace treadle::linalg
