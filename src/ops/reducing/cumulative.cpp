#include "treadle/ops/cumulative.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "lang/math/support.hpp"
#include "ops/elementwise/ufunc.hpp"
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

/// Real factors as a pair m * 2^(step * steps), with |m| from 1 to below 2^step, so that no grouping of a product
/// overflows. A scan combines each item about three times, and these pairs take a third of the instructions of
/// Accumulation's: m can only grow, so a product needs one test, and `steps` is the top of the exponent field.
class SteppedFloat {
 public:
  explicit SteppedFloat(DType type) : format_(type) {}

  Value<> steps_of(Real x) const {
    const Value<> magnitude = format_.magnitude_bits(x);
    const Value<std::int32_t> steps =
        ((format_.exponent_field(magnitude) + 1) >> std::countr_zero<unsigned>(step())) - 4;
    // The exponent field of a subnormal is 0 on both sides of this step.
    return steps - cast<std::int32_t>(magnitude < format_.least_normal / 4);
  }

  /// x * 2^(step * steps), in two halves since the whole power may not be a float. Only the second can round.
  Value<> scaled(Real x, const Value<>& steps) const {
    const Value<> half = format_.power_of_two(steps * (step() / 2) + format_.bias);
    return opaque(opaque(x * half) * half);
  }

  Tuple product(const Tuple& both) const {
    const Value<> m = opaque(both[0] * both[2]);
    // A choice between two floats would be a branch on the CPU, and one that it cannot predict.
    const Value<std::int32_t> carry = cast<std::int32_t>(abs(m) >= std::ldexp(1.0, step()));
    return {opaque(m * format_.power_of_two(format_.bias - carry * step())),
            both[1] + both[3] + cast(carry, both[1].type())};
  }

  /// Past these steps every number is 0 or infinite.
  Value<> value(Real m, const Value<>& steps) const {
    return scaled(m, cast<std::int32_t>(minimum(maximum(steps, -6), 4)));
  }

 private:
  int step() const { return (format_.bias + 1) / 4; }

  lang::FloatFormat format_;
};

Array running_real_product(const Lines& lines, Nan nan, ItemType type) {
  static const Formula steps_of("cumprod", [](Real x) { return SteppedFloat(x.type()).steps_of(x); });
  static const Formula scaled_down(
      "cumprod", [](Real x, const Value<>& steps) { return SteppedFloat(x.type()).scaled(x, -steps); });
  static const Formula value("cumprod",
                             [](Real m, const Value<>& steps) { return SteppedFloat(m.type()).value(m, steps); });
  const Array& x = lines.items;
  const Array numbers = nan == Nan::Skipped && is_inexact(x.dtype()) ? where(isnan(x), true, x) : x;
  const Array factors = astype(astype(numbers, type), working_type(type));
  const Array steps = steps_of(factors);
  // A factor adds at most 5 steps.
  const ItemType counter = x.capacity()[lines.axis] <= 1 << 28 ? int32 : int64;
  const Monoid product({1, 0}, [](const Tuple& both) { return SteppedFloat(both[0].type()).product(both); });
  return astype(value(lines.scan({scaled_down(factors, steps), astype(steps, counter)}, product.commutative())), type);
}

Array running_total(const Lines& lines, Accumulation::Operation operation, Nan nan, OptionalType type) {
  const ItemType result = type.value_or(lines.items.dtype());
  if (operation == Accumulation::Product && kind_of(result) == Kind::Float)
    return running_real_product(lines, nan, result);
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
