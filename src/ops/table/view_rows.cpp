// The rows that give views of their argument, or say how one lies in its base.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::table {
namespace {

/// Chooses the overload for references.
template <class Result, class... Others>
constexpr auto of_reference(Result (*function)(const ArrayRef&, Others...)) {
  return function;
}

Shape strides_in_bytes(const ArrayRef& x) {
  return map_list(x.layout().strides, [&](std::int64_t stride) { return stride * x.unit_bytes(); });
}

ArrayRef as_strided(const ArrayRef& x, const Shape& shape, const Shape& strides) {
  const std::int64_t unit = x.unit_bytes();
  const auto in_units = [&](std::int64_t bytes) {
    if (bytes % unit != 0) throw ArgumentError(concat("as_strided: a stride of ", bytes, " is no multiple of ", unit));
    return bytes / unit;
  };
  return x.with_layout({shape, map_list(strides, in_units), x.layout().offset});
}

bool may_share_memory(const ArrayRef& a, const ArrayRef& b) {
  if (!a.shares_base_with(b) || a.size() == 0 || b.size() == 0) return false;
  return !a.has_items_of_base() || !b.has_items_of_base() || !a.layout().is_disjoint_from(b.layout());
}

const Rows view_rows = {
    {"reshape", of_reference(reshape), "x, shape"},
    {"ravel", of_reference(ravel), "x"},
    {"permute_dims", of_reference(permute_dims), "x, axes"},
    {"matrix_transpose", of_reference(matrix_transpose), "x"},
    {"swapaxes", of_reference(swapaxes), "x, first, second"},
    {"moveaxis", of_reference(moveaxis), "x, source, destination"},
    {"squeeze", of_reference(squeeze), "x, axes"},
    {"expand_dims", of_reference(expand_dims), "x, axes"},
    {"flip", of_reference(flip), "x, axes"},
    {"real", of_reference(real), "x"},
    {"imag", of_reference(imag), "x"},
    {"broadcast_to", of_reference(broadcast_to), "array, shape"},
    {"broadcast_shapes", broadcast_shapes, "shapes -> size..."},
    {"broadcast_arrays", broadcast_views, "arrays -> array..."},
    {"sliding_window_view", of_reference(sliding_window_view), "x, window, axes"},
    {"diagonal", of_reference(diagonal), "x, offset, first, second"},
    {"diag", [](const ArrayRef& x, std::int64_t k) { return x.ndim() == 2 ? diagonal(x, k) : ArrayRef(diag(x, k)); },
     "x, k"},
    {"unstack", of_reference(unstack), "x, axis -> part..."},
    {"split", of_reference(split), "x, parts, axis -> part..."},
    {"split_at", of_reference(split_at), "x, indices, axis -> part..."},
    {"view", [](const ArrayRef& x, ItemType type) { return x.viewed_as(type); }, "x, type"},
    {"read_only", [](const ArrayRef& x) { return x.read_only(); }, "x"},
    {"as_strided", as_strided, "x, shape, strides"},
    {"strides", strides_in_bytes, "x -> stride..."},
    {"byte_offset", [](const ArrayRef& x) { return x.byte_offset(); }, "x"},
    {"is_writable", [](const ArrayRef& x) { return x.is_writable(); }, "x"},
    {"may_share_memory", may_share_memory, "a, b"},
};

}  // namespace
}  // namespace treadle::table
