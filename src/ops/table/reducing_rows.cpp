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
    {"sum", sum},
    {"prod", prod},
    {"mean", mean},
    {"nansum", nansum},
    {"nanprod", nanprod},
    {"nanmean", nanmean},
    {"var", var},
    {"std", std},
    {"nanvar", nanvar},
    {"nanstd", nanstd},
    {"min", min},
    {"max", max},
    {"nanmin", nanmin},
    {"nanmax", nanmax},
    {"argmin", static_cast<OverOneAxis>(argmin)},
    {"argmax", static_cast<OverOneAxis>(argmax)},
    {"any", static_cast<OverAxes>(any)},
    {"all", static_cast<OverAxes>(all)},
    {"nanargmin", nanargmin},
    {"nanargmax", nanargmax},
    {"count_nonzero", count_nonzero},
    {"vecdot", vecdot},
};

const Rows cumulative_rows = {
    {"cumsum", cumsum},
    {"cumprod", cumprod},
    {"nancumsum", nancumsum},
    {"nancumprod", nancumprod},
    {"cumulative_sum", cumulative_sum},
    {"cumulative_prod", cumulative_prod},
    {"cummin", cummin},
    {"cummax", cummax},
    {"nancummin", nancummin},
    {"nancummax", nancummax},
    {"diff", diff},
    {"gradient", gradient},
    {"trapezoid", trapezoid},
    {"cummin_with_indices", values_and_indices<cummin_with_indices>},
    {"cummax_with_indices", values_and_indices<cummax_with_indices>},
};

}  // namespace
}  // namespace treadle::table
