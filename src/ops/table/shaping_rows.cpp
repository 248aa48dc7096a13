#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::table {
namespace {

Scalar range_bound(const Array& number) {
  const std::optional<HostNumber> known = number.known_number();
  if (!known || number.dtype().is_complex) throw TypeError("arange: the bounds and the step are real numbers");
  return known->real;
}

const Rows creation_rows = {
    {"full", full, "shape, value, type, place"},
    {"zeros", zeros, "shape, type, place"},
    {"ones", ones, "shape, type, place"},
    {"full_like", full_like, "x, value, type"},
    {"eye", eye, "rows, columns, k, type, place"},
    {"tri", tri, "rows, columns, k, type, place"},
    {"linspace", linspace, "start, stop, count, endpoint, type, place"},
    {"meshgrid", meshgrid, "arrays, indexing, sparse -> grid..."},
    {"arange",
     [](const Array& start, const Array& stop, const Array& step, OptionalType type, const Place& place) {
       return arange(range_bound(start), range_bound(stop), range_bound(step), type, place);
     },
     "start, stop, step, type, place"},
};

const Rows manipulation_rows = {
    {"reshape", reshape, "x, shape"},
    {"ravel", ravel, "x"},
    {"permute_dims", permute_dims, "x, axes"},
    {"matrix_transpose", matrix_transpose, "x"},
    {"swapaxes", swapaxes, "x, first, second"},
    {"moveaxis", moveaxis, "x, source, destination"},
    {"squeeze", squeeze, "x, axes"},
    {"expand_dims", expand_dims, "x, axes"},
    {"flip", flip, "x, axes"},
    {"broadcast_to", broadcast_to, "array, shape"},
    {"broadcast_shapes", broadcast_shapes, "shapes -> size..."},
    {"broadcast_arrays", broadcast_arrays, "arrays -> array..."},
    {"sliding_window_view", sliding_window_view, "x, window, axes"},
    {"diagonal", diagonal, "x, offset, first, second"},
    {"unstack", unstack, "x, axis -> part..."},
    {"split", split, "x, parts, axis -> part..."},
    {"split_at", split_at, "x, indices, axis -> part..."},
    {"concatenate", concatenate, "arrays, axis"},
    {"stack", stack, "arrays, axis"},
    {"hstack", hstack, "arrays"},
    {"vstack", vstack, "arrays"},
    {"roll", roll, "x, shifts, axes"},
    {"tile", tile, "x, repetitions"},
    {"repeat", repeat, "x, counts, axis"},
    {"pad", pad, "x, widths, mode, values"},
    {"diag", diag, "x, k"},
    {"tril", tril, "x, k"},
    {"triu", triu, "x, k"},
    {"kron", kron, "a, b"},
};

const Rows indexing_rows = {
    {"getitem", [](const Array& x, const std::vector<Subscript>& subscripts) { return x.at(subscripts); },
     "x, subscripts"},
    {"setitem",
     [](Array& x, const std::vector<Subscript>& subscripts, const Array& values) { x.set(subscripts, values); },
     "x, subscripts, values"},
    {"take", take, "x, indices, axis, mode"},
    {"take_along_axis", take_along_axis, "x, indices, axis"},
    {"put", put, "x, indices, values, mode"},
    {"put_along_axis", put_along_axis, "x, indices, values, axis"},
    {"nonzero", nonzero, "x -> coordinate..."},
    {"flatnonzero", flatnonzero, "x"},
    {"argwhere", argwhere, "x"},
    {"ravel_multi_index", ravel_multi_index, "coordinates, shape, mode"},
    {"unravel_index", unravel_index, "indices, shape -> coordinate..."},
};

}  // namespace
}  // namespace treadle::table
