#include "ops/shaping/selection.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::table {
namespace {

Scalar range_bound(const Array& number) {
  const std::optional<HostNumber> known = number.known_number();
  if (!known || number.dtype().is_complex) throw TypeError("arange: the bounds and the step are real numbers");
  return known->real;
}

const Rows like_rows({.keeps_order = true, .stays_array = true}, {{"full_like", full_like, "x, value, type"}});

const Rows creation_rows(
    {.stays_array = true},
    {
        {"full", full, "shape, value, type, place"},
        {"zeros", zeros, "shape, type, place"},
        {"ones", ones, "shape, type, place"},
        {"eye", eye, "rows, columns, k, type, place"},
        {"tri", tri, "N, M=None, k=0, dtype=None, *, device=None",
         "N rows and M columns, with ones on and below diagonal k."},
        {"linspace", linspace, "start, stop, count, endpoint, type, place"},
        {"meshgrid", meshgrid, "*arrays, indexing='xy', sparse=False -> grid...",
         R"(Each array's items along an axis of its own. "xy" swaps the first two axes, and "ij" does not.)"},
        {"arange",
         [](const Array& start, const Array& stop, const Array& step, OptionalType type, const Place& place) {
           return arange(range_bound(start), range_bound(stop), range_bound(step), type, place);
         },
         "start, stop, step, type, place"},
    });

const Rows manipulation_rows(
    {.stays_array = true},
    {
        {"concatenate", concatenate, "arrays, axis"},
        {"stack", stack, "arrays, axis"},
        {"hstack", hstack, "arrays"},
        {"vstack", vstack, "arrays"},
        {"roll", roll, "x, /, shift, axis=None",
         "Moves items along the axes, and round from the end. With None they move in row-major order."},
        {"tile", tile, "x, /, reps", "Repeats the whole array along each axis."},
        {"repeat", repeat, "x, counts, axis"},
        {"pad", pad, "x, widths, mode, values"},
        {"tril", tril, "x, /, k=0", "The array with zeros above diagonal k of its last two axes."},
        {"triu", triu, "x, /, k=0", "The array with zeros below diagonal k of its last two axes."},
    });

const Rows product_rows = {
    {"kron", kron, "a, b", "The Kronecker product: a block of b for each item of a, scaled by it."}};

/// As in NumPy, an integer for each axis gives a scalar, which later writes do not change.
Datum get_items(const Given& x, const std::vector<Subscript>& subscripts) {
  const bool has_ellipsis = std::ranges::count(subscripts, Subscript::Kind::Ellipsis, &Subscript::kind) != 0;
  ArrayRef items = x.reference().at(subscripts);
  if (items.ndim() == 0 && !has_ellipsis) return {items.value()};
  return {std::move(items)};
}

void set_items(ArrayRef& x, const std::vector<Subscript>& subscripts, const Given& values) {
  // Python ends `x[a:b] += 1` by assigning the changed view to itself.
  const ArrayRef* view = values.datum.get_if<ArrayRef>();
  if (view != nullptr && view->shares_base_with(x) && ops::is_basic(subscripts) && x.at(subscripts).is_same_as(*view)) {
    return x.require_writable("assignment");
  }
  x.set(subscripts, values.array());
}

const Rows indexing_rows = {
    {"getitem", get_items, "x, subscripts"},
    {"setitem", set_items, "x, subscripts, values"},
    {"assign_result", [](ArrayRef& x, const Array& result) { assign_result("out", x, result); }, "x, result"},
    {"combine_at",
     [](ArrayRef& x, const std::vector<Subscript>& subscripts, const Array& values, std::string_view op) {
       combine_at(x, subscripts, values, op);
     },
     "x, subscripts, values, op"},
    {"take", take, "x, indices, axis, mode"},
    {"take_along_axis", take_along_axis, "x, indices, axis"},
    {"put",
     [](ArrayRef& x, const Array& indices, const Array& values, std::string_view mode) {
       put(x, indices, values, mode);
     },
     "x, indices, values, mode"},
    {"put_along_axis",
     [](ArrayRef& x, const Array& indices, const Array& values, OptionalAxis axis) {
       put_along_axis(x, indices, values, axis);
     },
     "x, indices, values, axis"},
    {"nonzero", nonzero, "x -> coordinate..."},
    {"flatnonzero", flatnonzero, "x"},
    {"argwhere", argwhere, "x"},
    {"ravel_multi_index", ravel_multi_index, "coordinates, shape, mode"},
    {"unravel_index", unravel_index, "indices, shape -> coordinate..."},
};

}  // namespace
}  // namespace treadle::table
