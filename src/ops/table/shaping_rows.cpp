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
    {"full", full},
    {"zeros", zeros},
    {"ones", ones},
    {"full_like", full_like},
    {"eye", eye},
    {"tri", tri},
    {"linspace", linspace},
    {"meshgrid", meshgrid},
    {"arange",
     [](const Array& start, const Array& stop, const Array& step, OptionalType type, const Place& place) {
       return arange(range_bound(start), range_bound(stop), range_bound(step), type, place);
     }},
};

const Rows manipulation_rows = {
    {"reshape", reshape},
    {"ravel", ravel},
    {"permute_dims", permute_dims},
    {"matrix_transpose", matrix_transpose},
    {"swapaxes", swapaxes},
    {"moveaxis", moveaxis},
    {"squeeze", squeeze},
    {"expand_dims", expand_dims},
    {"flip", flip},
    {"broadcast_to", broadcast_to},
    {"broadcast_shapes", broadcast_shapes},
    {"broadcast_arrays", broadcast_arrays},
    {"sliding_window_view", sliding_window_view},
    {"diagonal", diagonal},
    {"unstack", unstack},
    {"split", split},
    {"split_at", split_at},
    {"concatenate", concatenate},
    {"stack", stack},
    {"hstack", hstack},
    {"vstack", vstack},
    {"roll", roll},
    {"tile", tile},
    {"repeat", repeat},
    {"pad", pad},
    {"diag", diag},
    {"tril", tril},
    {"triu", triu},
    {"kron", kron},
};

const Rows indexing_rows = {
    {"getitem", [](const Array& x, const std::vector<Subscript>& subscripts) { return x.at(subscripts); }},
    {"setitem",
     [](Array& x, const std::vector<Subscript>& subscripts, const Array& values) { x.set(subscripts, values); }},
    {"take", take},
    {"take_along_axis", take_along_axis},
    {"put", put},
    {"put_along_axis", put_along_axis},
    {"nonzero", nonzero},
    {"flatnonzero", flatnonzero},
    {"argwhere", argwhere},
    {"ravel_multi_index", ravel_multi_index},
    {"unravel_index", unravel_index},
};

}  // namespace
}  // namespace treadle::table
