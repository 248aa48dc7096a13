// Sums and products, and the statistics that are made of sums.
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "ops/reducing/reduction.hpp"
#include "ops/shaping/selection.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace ops {
namespace {

Array accumulate(const Reduction& over, Accumulation::Operation operation, Nan nan, const Array& x, OptionalType type) {
  const Accumulation total(operation, nan, x, type, over.length());
  return astype(over({total.terms}, total.op)[0], total.type);
}

/// Sums over the items of `x` that count, and then their number as a float, all in one pass.
std::vector<Array> sums_and_count(const Reduction& over, Nan nan, const Array& x, std::vector<Array> terms) {
  const ItemType part = averaged_type(terms[0]).part;
  const ItemType counter = counting_type(over.length());
  if (nan == Nan::Skipped && is_inexact(x.dtype())) {
    // where(!isnan(x), term, 0) in fewer nodes, since the device waits while they are recorded and fused.
    static const Formula kept("where", [](const Tuple& values) {
      return map_list(sublist(values, 1), [&](const Value<>& part) { return select(values[0], part, 0); });
    });
    static const Formula is_number("is_number",
                                   [](const Tuple& parts) { return !has_nan({parts.front(), parts.back()}); });
    const Array counts = is_number(x);
    for (Array& term : terms) term = kept(counts, term);
    terms.push_back(astype(counts, counter));
  } else if (over.is_counted()) {
    // Made from the items, so that it fuses with their mask as they do.
    static const Formula one("count", [](const Tuple& /*parts*/) { return Value<bool>(true); });
    terms.push_back(astype(one(x), counter));
  } else {
    return joined(over(terms, Monoid::sum()), {number_as(over.length(), part)});
  }
  std::vector<Array> sums = over(terms, Monoid::sum());
  sums.back() = astype(sums.back(), part);
  return sums;
}

/// In the working type.
Array average(const Reduction& over, Nan nan, const Array& x, ItemType type) {
  static const Formula share("mean", [](const Tuple& values) {
    const Value<>& count = values.back();
    return map_list(sublist(values, 0, values.size() - 1),
                    [&](const Value<>& part) { return cast(part, count.type()) / count; });
  });
  return share(sums_and_count(over, nan, x, {astype(x, working_type(type))}));
}

void check_inexact(const char* name, ItemType type) {
  if (!is_inexact(type)) throw TypeError(concat(name, ": the type must be a float, not ", type.name()));
}

Array mean_of(const Reduction& over, Nan nan, const Array& x, OptionalType wanted) {
  const ItemType type = wanted.value_or(averaged_type(x));
  if (nan == Nan::Skipped && is_inexact(x.dtype())) check_inexact("nanmean", type);
  return astype(average(over, nan, x, type), type);
}

Array squared_size(const Array& x) { return x.dtype().is_complex ? square(real(x)) + square(imag(x)) : square(x); }

// Two passes, since one cannot keep a small spread about a large mean in f32. The deviations would sum to 0 but for the
// error of the mean, so their sum takes that error out.
Array spread_of(const char* name, Nan nan, bool as_root, const Array& x, const Axes& axes, bool keepdims,
                double correction, OptionalType wanted) {
  ItemType type = wanted.value_or(averaged_type(x));
  check_inexact(name, type);
  const ItemType working = {working_part(type.part), x.dtype().is_complex};
  const Array deviation = astype(x, working) - average(Reduction(name, x, axes, true), nan, x, working);
  const std::vector<Array> sums =
      sums_and_count(Reduction(name, x, axes, keepdims), nan, x, {squared_size(deviation), deviation});
  const Array excess = squared_size(sums[1]) / sums[2];
  const Array freedom = sums[2] - correction;
  Array variance = maximum(sums[0] - where(isfinite(excess), excess, 0), 0) / maximum(freedom, 0);
  if (nan == Nan::Skipped && is_inexact(x.dtype())) variance = where(freedom > 0, variance, not_a_number);
  if (!wanted) type = type.part;
  return astype(as_root ? sqrt(variance) : variance, type);
}

}  // namespace
}  // namespace ops

#define TREADLE_TOTAL(name, operation, nan)                                                                   \
  Array name(const Array& x, const Axes& axes, bool keepdims, OptionalType type) {                            \
    return ops::accumulate({#name, x, axes, keepdims}, ops::Accumulation::operation, ops::Nan::nan, x, type); \
  }
TREADLE_TOTAL(sum, Sum, Spreads)
TREADLE_TOTAL(prod, Product, Spreads)
TREADLE_TOTAL(nansum, Sum, Skipped)
TREADLE_TOTAL(nanprod, Product, Skipped)
#undef TREADLE_TOTAL

Array mean(const Array& x, const Axes& axes, bool keepdims, OptionalType type) {
  return ops::mean_of({"mean", x, axes, keepdims}, ops::Nan::Spreads, x, type);
}

Array nanmean(const Array& x, const Axes& axes, bool keepdims, OptionalType type) {
  return ops::mean_of({"nanmean", x, axes, keepdims}, ops::Nan::Skipped, x, type);
}

#define TREADLE_SPREAD(name, nan, as_root)                                                            \
  Array name(const Array& x, const Axes& axes, bool keepdims, double correction, OptionalType type) { \
    return ops::spread_of(#name, ops::Nan::nan, as_root, x, axes, keepdims, correction, type);        \
  }
TREADLE_SPREAD(var, Spreads, false)
TREADLE_SPREAD(std, Spreads, true)
TREADLE_SPREAD(nanvar, Skipped, false)
TREADLE_SPREAD(nanstd, Skipped, true)
#undef TREADLE_SPREAD

Array any(const Array& x, const Axes& axes, bool keepdims) {
  return ops::Reduction("any", x, axes, keepdims)({astype(x, bool_)}, Monoid::any())[0];
}

Array all(const Array& x, const Axes& axes, bool keepdims) {
  return ops::Reduction("all", x, axes, keepdims)({astype(x, bool_)}, Monoid::all())[0];
}

Array count_nonzero(const Array& x, const Axes& axes, bool keepdims) {
  return ops::accumulate({"count_nonzero", x, axes, keepdims}, ops::Accumulation::Sum, ops::Nan::Spreads,
                         astype(x, bool_), int64);
}

Array vecdot(const Array& a, const Array& b, std::int64_t axis) {
  const ItemType type = result_type(a, b);
  const auto vectors = [&](const Array& x) {
    return astype(moveaxis(x, resolve_axis("vecdot", axis, x.ndim()), -1), ops::working_type(type));
  };
  const Array first = vectors(a);
  const Array second = vectors(b);
  if (!ops::share_count(a, b) && first.shape().back() != second.shape().back()) {
    throw ArgumentError(
        concat("vecdot: shapes ", shape_text(a.shape()), " and ", shape_text(b.shape()), " differ along axis ", axis));
  }
  return astype(sum((type.is_complex ? conj(first) : first) * second, -1, false, first.dtype()), type);
}

}  // namespace treadle
