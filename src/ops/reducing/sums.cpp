// Sums and products, and the statistics that are made of sums.
#include <bit>
#include <cmath>
#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/math/support.hpp"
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
  const std::vector<Array> parts =
      operation == Accumulation::Sum ? over.unrolled(total.terms[0]) : std::vector<Array>();
  if (parts.empty()) return total.result(over(total.terms, total.op));
  // It starts from zero, as a reduction does, so that a sum of negative zeros is the same either way.
  return total.result({std::accumulate(parts.begin(), parts.end(), astype(0, parts[0].dtype()))});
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

/// Whether sums and squares of such items can leave the range of the working type.
bool may_leave_range(DType items, DType working) {
  if (working == DType::F64) return items == DType::F64;
  return is_float(working) && items != DType::F16 && (is_float(items) || size_of(items) == 8);
}

/// The sums of the items and of any `others`, with a second sum of the items times `factor`. That one cannot overflow,
/// but alone it would lose the digits of tiny items.
struct GuardedSums {
  GuardedSums(const Reduction& over, Nan nan, const Array& x, const Array& items, const std::vector<Array>& others = {})
      : factor(number_as(std::ldexp(1.0, -std::bit_width(static_cast<std::uint64_t>(over.length()))),
                         items.dtype().part)) {
    static const Formula scaled("mean", [](const Tuple& values) {
      return map_list(sublist(values, 1), [&](Real part) { return opaque(part * values[0]); });
    });
    sums = sums_and_count(over, nan, x, joined({items, scaled(factor, items)}, others));
  }

  static Value<> mean(Real factor, Real count, Real sum, Real scaled_sum) {
    return select(isfinite(sum), sum, scaled_sum) / select(isfinite(sum), count, count * factor);
  }

  Array factor;  ///< A power of two below 1 / count.
  std::vector<Array> sums;
};

/// In the working type.
Array average(const Reduction& over, Nan nan, const Array& x, ItemType type) {
  static const Formula share("mean", [](const Tuple& values) {
    const Value<>& count = values.back();
    return map_list(sublist(values, 0, values.size() - 1),
                    [&](const Value<>& part) { return cast(part, count.type()) / count; });
  });
  static const Formula guarded_share("mean", [](const Tuple& values) {
    const std::size_t parts = values.size() / 2 - 1;
    return make_list(parts, [&](unsigned k) {
      return GuardedSums::mean(values[0], values.back(), values[1 + k], values[1 + parts + k]);
    });
  });
  const Array items = astype(x, working_type(type));
  if (!may_leave_range(x.dtype().part, items.dtype().part)) return share(sums_and_count(over, nan, x, {items}));
  const GuardedSums guarded(over, nan, x, items);
  return guarded_share(joined({guarded.factor}, guarded.sums));
}

void check_inexact(const char* name, ItemType type) {
  if (!is_inexact(type)) throw TypeError(concat(name, ": the type must be a float, not ", type.name()));
}

Array mean_of(const Reduction& over, Nan nan, const Array& x, OptionalType wanted) {
  const ItemType type = wanted.value_or(averaged_type(x));
  if (nan == Nan::Skipped && is_inexact(x.dtype())) check_inexact("nanmean", type);
  return astype(average(over, nan, x, type), type);
}

/// A power of two near 1 / (total * scale), and well within the range of the floats.
Value<> inverse_magnitude(Real total, Real scale) {
  const lang::FloatFormat format(total.type());
  // A total that overflowed counts as the limit, which leaves 28 bits between it and the largest item.
  const double limit = std::ldexp(1.0, format.bias - 27);
  const Value<> size = maximum(format.size_up_to(total * scale, limit), 1 / limit);
  return format.from_bits(2 * format.bits(1.0) - (format.bits(size) & format.infinity));
}

/// The sum of squared deviations from the mean, of items that have been multiplied by `scale` if there is one.
struct SquaredDeviations {
  Array sum;
  Array count;
  std::optional<Array> scale;  ///< A power of two, which changes no digit.
};

// Two passes, since one cannot keep a small spread about a large mean in f32. The deviations would sum to 0 but for the
// error of the mean, so their sum takes that error out. The first pass also finds the scale that brings the items near
// 1, where their squares neither overflow nor underflow.
SquaredDeviations of_real_items(const Reduction& keeping_axes, const Reduction& over, Nan nan, const Array& x,
                                DType working) {
  static const Formula inverse("var", &inverse_magnitude);
  // It takes the first pass's sums as they are. A mean and a scale that were stored would cost a launch each.
  static const Formula scaled_distance(
      "var", [](Real item, Real factor, Real sum, Real scaled_sum, Real sizes, Real count) {
        const Value<> scale = inverse_magnitude(sizes, factor);
        return opaque(item * scale) - opaque(GuardedSums::mean(factor, count, sum, scaled_sum) * scale);
      });
  static const Formula corrected("var", [](Real squares, Real sum, Real count) {
    const Value<> excess = sum * sum / count;
    return maximum(squares - select(isfinite(excess), excess, 0), 0);
  });
  const Array items = astype(x, working);
  std::optional<Array> scale;
  Array deviations;
  if (may_leave_range(x.dtype().part, working)) {
    const GuardedSums first_pass(keeping_axes, nan, x, items, {abs(items)});
    scale = inverse(first_pass.sums[2], first_pass.factor);
    deviations = scaled_distance(joined({items, first_pass.factor}, first_pass.sums));
  } else {
    deviations = items - average(keeping_axes, nan, x, working);
  }
  const std::vector<Array> sums = sums_and_count(over, nan, x, {square(deviations), deviations});
  return {corrected(sums), sums[2], scale ? std::optional(with_shape(*scale, sums[0].shape())) : std::nullopt};
}

/// Each part has a scale of its own, since one may be huge and constant while the other varies.
SquaredDeviations of_complex_items(const Reduction& keeping_axes, const Reduction& over, Nan nan, const Array& x,
                                   DType working) {
  const auto of_part = [&](const Array& part) {
    return of_real_items(keeping_axes, over, nan, nan == Nan::Skipped ? where(isnan(x), not_a_number, part) : part,
                         working);
  };
  const SquaredDeviations a = of_part(real(x));
  const SquaredDeviations b = of_part(imag(x));
  if (!a.scale) return {a.sum + b.sum, a.count, std::nullopt};
  const Array scale = where(a.sum == 0, *b.scale, where(b.sum == 0, *a.scale, minimum(*a.scale, *b.scale)));
  const auto rescaled = [&](const SquaredDeviations& own) { return own.sum * square(minimum(scale / *own.scale, 1)); };
  return {rescaled(a) + rescaled(b), a.count, scale};
}

Array spread_of(const char* name, Nan nan, bool as_root, const Array& x, const Axes& axes, bool keepdims,
                double correction, OptionalType wanted) {
  const ItemType type = wanted.value_or(averaged_type(x).part);
  check_inexact(name, type);
  const SquaredDeviations squares = (x.dtype().is_complex ? of_complex_items : of_real_items)(
      {name, x, axes, true}, {name, x, axes, keepdims}, nan, x, working_part(type.part));
  const Array freedom = squares.count - correction;
  Array variance = squares.sum / maximum(freedom, 0);
  if (nan == Nan::Skipped && is_inexact(x.dtype())) variance = where(freedom > 0, variance, not_a_number);
  if (!squares.scale) return astype(as_root ? sqrt(variance) : variance, type);
  return astype((as_root ? sqrt(variance) : variance / *squares.scale) / *squares.scale, type);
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
  // Few sums would fit an 8-bit float.
  const ItemType type = is_float8(result_type(a, b).part) ? float32 : result_type(a, b);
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
