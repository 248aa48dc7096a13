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
    {"permute_dims", of_reference(permute_dims), "x, /, axes=None",
     "The array with its axes in the given order, or reversed."},
    {"matrix_transpose", of_reference(matrix_transpose), "x, /", "The array with its last two axes exchanged."},
    {"swapaxes", of_reference(swapaxes), "x, /, axis1, axis2", "The array with two axes exchanged."},
    {"moveaxis", of_reference(moveaxis), "x, /, source, destination", "Moves some axes. The others keep their order."},
    {"squeeze", of_reference(squeeze), "x, /, axis=None", "Removes the given axes of size 1, or all of them."},
    {"expand_dims", of_reference(expand_dims), "x, /, axis=0", "Adds axes of size 1, at these places in the result."},
    {"flip", of_reference(flip), "x, /, axis=None", "Reverses the given axes, or all."},
    {"real", of_reference(real), "x"},
    {"imag", of_reference(imag), "x"},
    {"broadcast_to", of_reference(broadcast_to), "x, /, shape",
     "Repeats the array along its axes of size 1, and along new ones in front."},
    {"broadcast_shapes", broadcast_shapes, "*shapes -> size...", "The shape that all of these broadcast to."},
    {"broadcast_arrays", broadcast_views, "*arrays -> array...", "The arrays with one shape."},
    {"sliding_window_view", of_reference(sliding_window_view), "x, /, window_shape, axis=None",
     "Every window of that shape along the given axes, or all. The window's axes come last."},
    {"diagonal", of_reference(diagonal), "x, /, offset=0, axis1=0, axis2=1",
     "A diagonal of two axes, as the last axis."},
    {"diag", [](const ArrayRef& x, std::int64_t k) { return x.ndim() == 2 ? diagonal(x, k) : ArrayRef(diag(x, k)); },
     "x, /, k=0", "Diagonal k of a matrix, or the matrix that has a vector there."},
    {"unstack", of_reference(unstack), "x, /, *, axis=0 -> part...", "The array at each index of an axis."},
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
