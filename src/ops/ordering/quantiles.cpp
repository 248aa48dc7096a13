#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/reducing/reduction.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/primitives/order_statistics.hpp"

namespace treadle {
namespace {

/// The items along the reduced axes, as lines from which to select.
class RankedLines {
 public:
  /// The items at some neighbouring ranks, and whether their line has a NaN.
  struct Neighbours {
    Array low;
    Array high;
    Array has_nan;
  };

  RankedLines(const char* caller, const Array& x, const Axes& axes, bool keepdims, ops::Nan nan)
      : caller_(caller), items_(x), skips_nan_(nan == ops::Nan::Skipped && ops::is_inexact(x.dtype())) {
    if (x.dtype().is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", x.dtype().name()));
    const std::vector<std::size_t> reduced = axes.resolve(caller, x.ndim());
    Shape kept_axes;
    for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
      const bool stays = std::ranges::count(reduced, axis) == 0;
      if (stays) kept_axes.push_back(static_cast<std::int64_t>(axis));
      if (stays || keepdims) shape_.push_back(stays ? x.shape()[axis] : 1);
    }
    // Neighbouring axes are one axis as they lie. Others first move to the end.
    std::size_t first = reduced.empty() ? x.ndim() : std::ranges::min(reduced);
    if (!reduced.empty() && std::ranges::max(reduced) - first >= reduced.size()) {
      items_ = permute_dims(x, joined(kept_axes, Shape(reduced.begin(), reduced.end())));
      first = kept_axes.size();
    }
    for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
      const std::size_t part = (axis >= first ? 1 : 0) + (axis >= first + reduced.size() ? 1 : 0);
      axis_.shape[part] *= static_cast<std::uint64_t>(items_.capacity()[axis]);
    }
    may_be_empty_ = items_.is_counted() || length() == 0;
    if (skips_nan_) {
      count_ = count_nonzero(!isnan(x), axes, keepdims);
    } else {
      count_ = items_.is_counted() ? astype(item_count(x), int64) : ops::number_as(length(), int64);
    }
  }

  /// Of the result of one quantile.
  const Shape& shape() const { return shape_; }
  /// Of the items of each line that count.
  const Array& count() const { return count_; }
  bool is_known_odd() const { return !skips_nan_ && !may_be_empty_ && length() % 2 == 1; }

  /// `count` numbers from `first` on, along the axis before those of shape().
  Array sides(std::int64_t first, std::int64_t count) const {
    const Shape ones(shape_.size(), 1);
    return positions_of({joined({count}, ones), joined({1}, ones), first}, items_.place());
  }

  /// `ranks` has the axis of sides(), after any of its own.
  Neighbours at(const Array& ranks) const {
    const std::size_t side_axis = ranks.ndim() - shape_.size() - 1;
    const Shape shape = joined(sublist(ranks.shape(), 0, side_axis + 1), shape_);
    const auto work = [axis = axis_](Stream& stream, const StageData& data) {
      order_statistics(stream, data.sources[0], ops::with_length_of(data.sources[0], axis), data.sources[1],
                       data.sink.value());
    };
    const std::vector<Array> found = run_stage({.name = caller_,
                                                .sources = {{items_}, {broadcast_to(ranks, shape)}},
                                                .outputs = {{shape, items_.dtype()}, {shape, uint64}, {shape, bool_}},
                                                .work = work,
                                                .writes_to_sink = true,
                                                .source_copies = 64,
                                                .own_bindings = 4,
                                                .passes = 4,
                                                .is_bounded = true});
    const auto side = [&](const Array& all, std::int64_t number) {
      ArrayLayout layout = ArrayLayout::row_major(shape);
      layout.offset = number * layout.strides[side_axis];
      layout.erase(side_axis);
      return strided_view(all, layout);
    };
    return {side(found[0], 0), side(found[0], shape[side_axis] - 1), side(found[2], 0)};
  }

  /// NaN for a line with no items or with a NaN that counts. An integer cannot say so, and is an error.
  Array unless_void(const Neighbours& found, const Array& result) const {
    static const Formula checked("quantile", [](const Value<>& count, const Value<>& item) {
      check(count != 0, "quantile: the array is empty");
      return item;
    });
    static const Formula or_nan("quantile", [](const Value<>& count, const Value<>& spreads, const Value<>& item) {
      return select(count == 0 || spreads, ops::not_a_number, item);
    });
    if (ops::is_inexact(result.dtype())) return or_nan(count_, skips_nan_ ? Array(false) : found.has_nan, result);
    return may_be_empty_ ? checked(count_, result) : result;
  }

 private:
  std::int64_t length() const { return static_cast<std::int64_t>(axis_.shape[1]); }

  const char* caller_;
  Array items_;
  bool skips_nan_;
  Axis axis_ = {{1, 1, 1}, 1};
  Shape shape_;
  Array count_;
  bool may_be_empty_;
};

/// `q` as a fraction of `whole`.
Array checked_fraction(const char* caller, const Array& q, int whole, ItemType type) {
  static const Formula checked("quantile", [](const Value<>& fraction) {
    check(fraction >= 0 && fraction <= 1, "quantiles must be in the range [0, 1], and percentiles in [0, 100]");
    return fraction;
  });
  const auto known = q.known_number();
  if (known && std::clamp<double>(known->real.as_double(), 0, whole) != known->real.as_double()) {
    throw ArgumentError(concat(caller, ": ", whole == 1 ? "quantiles" : "percentiles", " must be in the range [0, ",
                               whole, "], not ", known->real.text()));
  }
  if (whole != 1 && q.is_weak()) return ops::converted(caller, known->real.as_double() / whole, type);
  const Array fraction = ops::converted(caller, whole == 1 ? q : q / whole, type);
  return known ? fraction : checked(fraction);
}

enum Rounding : std::uint8_t { RoundsDown, RoundsUp, RoundsToNearest };

Value<> place_of_quantile(ops::Real fraction, const Value<>& count) {
  return opaque(fraction * cast(count - 1, fraction.type()));
}

Value<> rank_of_quantile(ops::Real fraction, const Value<>& count, const Value<>& rounding) {
  const Value<> place = place_of_quantile(fraction, count);
  const Value<> rounded = select(rounding == unsigned{RoundsDown}, floor(place),
                                 select(rounding == unsigned{RoundsUp}, ceil(place), rint(place)));
  // An f32 may round the last place down.
  return select(fraction == 1, count - 1, minimum(cast(rounded, count.type()), count - 1));
}

/// It starts from the nearer end, so that the result never leaves the two. An infinite end outweighs a finite one.
Value<> interpolated(ops::Real low, ops::Real high, ops::Real fraction, const Value<>& count) {
  const Value<> place = place_of_quantile(fraction, count);
  const Value<> part = cast(place - floor(place), low.type());
  const ops::Span span(low, high);
  const Value<> point =
      select(part < 0.5, span.start() + span.length() * part, span.end() - span.length() * (1 - part));
  return select(low == high, low, select(isinf(low) || isinf(high), low + high, span.unscaled(point)));
}

Array quantile_of(const char* caller, ops::Nan nan, int whole, const Array& x, const Array& q, const Axes& axes,
                  bool keepdims, std::string_view method) {
  static const Formula rank("quantile", &rank_of_quantile);
  static const Formula interpolate("quantile", &interpolated);
  const bool picks = method == "lower" || method == "higher" || method == "nearest";
  if (!picks && method != "linear" && method != "midpoint") {
    throw ArgumentError(
        concat(caller, ": the method is linear, lower, higher, midpoint or nearest, not '", method, "'"));
  }
  if (q.dtype().is_complex) throw TypeError(concat(caller, ": quantiles are real numbers"));
  const RankedLines lines(caller, x, axes, keepdims, nan);
  const ItemType exact = common_place(caller, std::array{x, q}).default_float();
  const Array fraction = checked_fraction(caller, q, whole, exact);
  const auto aligned = [&](std::size_t later_axes) {
    return q.ndim() == 0 ? fraction : reshape(fraction, joined(q.shape(), Shape(later_axes, 1)));
  };
  const auto at = [&](Rounding first, std::int64_t count) {
    return lines.at(rank(aligned(lines.shape().size() + 1), lines.count(), lines.sides(first, count)));
  };
  // As in NumPy, the integer quantiles 0 and 1 give an item as it is.
  if (picks || (method == "linear" && whole == 1 && !ops::is_inexact(q.dtype()))) {
    const Rounding directed = method == "higher" ? RoundsUp : RoundsDown;
    const auto found = at(method == "nearest" ? RoundsToNearest : directed, 1);
    return lines.unless_void(found, found.low);
  }
  const ItemType q_type = whole == 1 || ops::is_inexact(q.dtype()) ? q.dtype() : exact;
  const ItemType type = q.is_weak() ? ops::averaged_type(x) : promote_types(ops::averaged_type(x), q_type);
  const auto found = at(RoundsDown, 2);
  const Array low = astype(found.low, ops::working_type(type));
  const Array high = astype(found.high, low.dtype());
  const Array between = method == "midpoint" ? ops::midpoint(low, high)
                                             : interpolate(low, high, aligned(lines.shape().size()), lines.count());
  return astype(lines.unless_void(found, between), type);
}

Array median_of(const char* caller, ops::Nan nan, const Array& x, const Axes& axes, bool keepdims) {
  static const Formula middle(
      "median", [](const Value<>& count, const Value<>& side) { return (count - 1 + cast(side, count.type())) >> 1; });
  const RankedLines lines(caller, x, axes, keepdims, nan);
  const auto found = lines.at(middle(lines.count(), lines.sides(0, lines.is_known_odd() ? 1 : 2)));
  const ItemType working = ops::working_type(ops::averaged_type(x));
  const Array between = ops::midpoint(astype(found.low, working), astype(found.high, working));
  return astype(lines.unless_void(found, between), ops::averaged_type(x));
}

}  // namespace

#define TREADLE_QUANTILE(name, nan, whole)                                                               \
  Array name(const Array& x, const Array& q, const Axes& axes, bool keepdims, std::string_view method) { \
    return quantile_of(#name, ops::Nan::nan, whole, x, q, axes, keepdims, method);                       \
  }
TREADLE_QUANTILE(quantile, Spreads, 1)
TREADLE_QUANTILE(nanquantile, Skipped, 1)
TREADLE_QUANTILE(percentile, Spreads, 100)
TREADLE_QUANTILE(nanpercentile, Skipped, 100)
#undef TREADLE_QUANTILE

Array median(const Array& x, const Axes& axes, bool keepdims) {
  return median_of("median", ops::Nan::Spreads, x, axes, keepdims);
}

Array nanmedian(const Array& x, const Axes& axes, bool keepdims) {
  return median_of("nanmedian", ops::Nan::Skipped, x, axes, keepdims);
}

}  // namespace treadle
