#include <array>

#include "ops/table/row.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::table {
namespace {

// These choose among the functions of one name.
using OverAxes = Array (*)(const Array&, const Axes&, bool);
using OverOneAxis = Array (*)(const Array&, OptionalAxis, bool);

template <RunningExtremes (*Scan)(const Array&, OptionalAxis, bool)>
std::array<Array, 2> values_and_indices(const Array& x, OptionalAxis axis, bool skips_nan) {
  const RunningExtremes found = Scan(x, axis, skips_nan);
  return {found.values, found.indices};
}

const Rows reduction_rows = {
    {"sum", sum, "x, axes, keepdims, type"},
    {"prod", prod, "x, axes, keepdims, type"},
    {"mean", mean, "x, axes, keepdims, type"},
    {"nansum", nansum, "x, axes, keepdims, type"},
    {"nanprod", nanprod, "x, axes, keepdims, type"},
    {"nanmean", nanmean, "x, axes, keepdims, type"},
    {"var", var, "x, axes, keepdims, correction, type"},
    {"std", std, "x, axes, keepdims, correction, type"},
    {"nanvar", nanvar, "x, axes, keepdims, correction, type"},
    {"nanstd", nanstd, "x, axes, keepdims, correction, type"},
    {"min", min, "x, axes, keepdims"},
    {"max", max, "x, axes, keepdims"},
    {"nanmin", nanmin, "x, axes, keepdims"},
    {"nanmax", nanmax, "x, axes, keepdims"},
    {"argmin", static_cast<OverOneAxis>(argmin), "x, axis, keepdims"},
    {"argmax", static_cast<OverOneAxis>(argmax), "x, axis, keepdims"},
    {"any", static_cast<OverAxes>(any), "x, axes, keepdims"},
    {"all", static_cast<OverAxes>(all), "x, axes, keepdims"},
    {"nanargmin", nanargmin, "x, axis, keepdims"},
    {"nanargmax", nanargmax, "x, axis, keepdims"},
    {"count_nonzero", count_nonzero, "x, /, axis=None, *, keepdims=False", "How many items are not 0."},
    {"vecdot", vecdot, "a, b, axis"},
};

const Rows cumulative_rows = {
    {"cumsum", cumsum, "x, axis, type"},
    {"cumprod", cumprod, "x, axis, type"},
    {"nancumsum", nancumsum, "x, axis, type"},
    {"nancumprod", nancumprod, "x, axis, type"},
    {"cumulative_sum", cumulative_sum, "x, axis, type, include_initial"},
    {"cumulative_prod", cumulative_prod, "x, axis, type, include_initial"},
    {"cummin", cummin, "x, axis"},
    {"cummax", cummax, "x, axis"},
    {"nancummin", nancummin, "x, axis"},
    {"nancummax", nancummax, "x, axis"},
    {"diff", diff, "x, n, axis, prepend, append"},
    {"gradient", gradient, "f, spacings, axes, edge_order -> slope..."},
    {"trapezoid", trapezoid, "y, x=None, dx=1.0, axis=-1",
     "The integral by the trapezoid rule, over the coordinates x or else steps of dx."},
    {"cummin_with_indices", values_and_indices<cummin_with_indices>, "x, axis, skips_nan -> values, indices"},
    {"cummax_with_indices", values_and_indices<cummax_with_indices>, "x, axis, skips_nan -> values, indices"},
};

}  // namespace
}  // namespace treadle::table
