#include "treadle/ops/cumulative.hpp"

#include "base/text.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle {
namespace ops {
namespace {

/// The items that one call scans, and their axis.
struct Lines {
  Lines(const char* name, const Array& x, OptionalAxis along)
      : name(name),
        items(along && x.ndim() != 0 ? x : ravel(x)),
        axis(resolve_axis(name, along.value_or(0), items.ndim())) {}

  std::vector<Array> scan(const std::vector<Array>& tuple, const Monoid& op) const {
    return scan_over(name, tuple, axis, op);
  }

  const char* name;
  Array items;
  std::size_t axis;
};

Array running_total(const Lines& lines, Accumulation::Operation operation, Nan nan, OptionalType type) {
  const Accumulation total(operation, nan, lines.items, type, lines.items.capacity()[lines.axis]);
  return total.result(lines.scan(total.terms, total.op));
}

Array standard_total(const char* name, Accumulation::Operation operation, const Array& x, OptionalAxis axis,
                     OptionalType type, bool include_initial) {
  if (!axis && x.ndim() > 1) throw ArgumentError(concat(name, ": an array of dimension ", x.ndim(), " needs an axis"));
  const Lines lines(name, x, axis);
  Array totals = running_total(lines, operation, Nan::Spreads, type);
  if (!include_initial) return totals;
  Shape widths(2 * totals.ndim());
  widths[2 * lines.axis] = 1;
  return pad(totals, widths, "constant", operation == Accumulation::Product);
}

RunningExtremes running_extremes(const Lines& lines, bool least, Nan nan) {
  const Contest contest(least, nan, lines.items, indices_along(lines.items, lines.axis));
  const std::vector<Array> winners = lines.scan(contest.entries(), contest.op());
  return {contest.value(winners), astype(where(contest.is_all_nan(winners), 0, winners[1]), int64)};
}

Array running_extreme(const Lines& lines, bool least, Nan nan) {
  const ItemType type = lines.items.dtype();
  if (type.is_complex) return running_extremes(lines, least, nan).values;
  return lines.scan({lines.items}, extreme_monoid(least, nan, type))[0];
}

}  // namespace
}  // namespace ops

#define TREADLE_RUNNING(name, standard_name, operation)                                                       \
  Array name(const Array& x, OptionalAxis axis, OptionalType type) {                                          \
    return ops::running_total({#name, x, axis}, ops::Accumulation::operation, ops::Nan::Spreads, type);       \
  }                                                                                                           \
  Array nan##name(const Array& x, OptionalAxis axis, OptionalType type) {                                     \
    return ops::running_total({"nan" #name, x, axis}, ops::Accumulation::operation, ops::Nan::Skipped, type); \
  }                                                                                                           \
  Array standard_name(const Array& x, OptionalAxis axis, OptionalType type, bool include_initial) {           \
    return ops::standard_total(#standard_name, ops::Accumulation::operation, x, axis, type, include_initial); \
  }
TREADLE_RUNNING(cumsum, cumulative_sum, Sum)
TREADLE_RUNNING(cumprod, cumulative_prod, Product)
#undef TREADLE_RUNNING

#define TREADLE_RUNNING(name, least)                                                                          \
  Array name(const Array& x, OptionalAxis axis) {                                                             \
    return ops::running_extreme({#name, x, axis}, least, ops::Nan::Spreads);                                  \
  }                                                                                                           \
  Array nan##name(const Array& x, OptionalAxis axis) {                                                        \
    return ops::running_extreme({"nan" #name, x, axis}, least, ops::Nan::Skipped);                            \
  }                                                                                                           \
  RunningExtremes name##_with_indices(const Array& x, OptionalAxis axis, bool skips_nan) {                    \
    return ops::running_extremes({#name, x, axis}, least, skips_nan ? ops::Nan::Skipped : ops::Nan::Spreads); \
  }
TREADLE_RUNNING(cummin, true)
TREADLE_RUNNING(cummax, false)
#undef TREADLE_RUNNING

}  // namespace treadle
