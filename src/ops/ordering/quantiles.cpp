#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/ordering/sorted.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace {

/// The reduced axes as one last axis, sorted.
class SortedLines {
 public:
  SortedLines(const char* caller, const Array& x, const Axes& axes, bool keepdims, ops::Nan nan) {
    if (x.dtype().is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", x.dtype().name()));
    const std::vector<std::size_t> reduced = axes.resolve(caller, x.ndim());
    Shape order;
    Shape kept;
    for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
      const bool stays = std::ranges::count(reduced, axis) == 0;
      if (stays) order.push_back(static_cast<std::int64_t>(axis));
      if (stays) kept.push_back(x.shape()[axis]);
      if (stays || keepdims) shape_.push_back(stays ? kept.back() : 1);
    }
    order.insert(order.end(), reduced.begin(), reduced.end());
    std::int64_t length = 1;
    for (const std::size_t axis : reduced) length *= x.capacity()[axis];
    const bool counted = x.is_counted();
    const Array lines = counted ? x : reshape(permute_dims(x, order), joined(kept, {length}));
    may_be_empty_ = counted || length == 0;
    items_ = ops::sorted_together({lines})[0];
    starts_ = astype(positions(shape_, x.place()), int64) * length;
    const Array all = counted ? astype(item_count(x), int64) : Array(length);
    count_ = nan == ops::Nan::Skipped ? reshape(count_nonzero(!isnan(lines), -1), shape_) : astype(all, int64);
    is_void_ = (count_ == 0) | isnan(at(count_ - 1));
  }

  const Shape& shape() const { return shape_; }
  /// Of the items of each line that count.
  const Array& count() const { return count_; }
  Array at(const Array& index) const { return at_positions(items_, starts_ + clip(index, 0, maximum(count_ - 1, 0))); }
  /// NaN for a line with no items or with a NaN that counts. An integer cannot say so, and is an error.
  Array unless_void(const Array& result) const {
    static const Formula checked("quantile", [](const Value<>& is_void, const Value<>& item) {
      check(!is_void, "quantile: the array is empty");
      return item;
    });
    if (ops::is_inexact(result.dtype())) return where(is_void_, ops::not_a_number, result);
    return may_be_empty_ ? checked(is_void_, result) : result;
  }

 private:
  Shape shape_;
  Array items_;
  Array starts_;
  Array count_;
  Array is_void_;
  bool may_be_empty_;
};

Array checked_fraction(const char* caller, const Array& q, ItemType type) {
  static const Formula checked("quantile", [](const Value<>& fraction) {
    check(fraction >= 0 && fraction <= 1, "quantiles must be in the range [0, 1]");
    return fraction;
  });
  const Array fraction = ops::converted(caller, q, type);
  const auto known = fraction.known_number();
  if (known && std::clamp(known->real.as_double(), 0.0, 1.0) != known->real.as_double()) {
    throw ArgumentError(concat(caller, ": quantiles must be in the range [0, 1], not ", known->real.text()));
  }
  return known ? fraction : checked(fraction);
}

/// It starts from the nearer end, so that the result never leaves the two. An infinite end outweighs a finite one.
Value<> interpolated(ops::Real low, ops::Real high, ops::Real part) {
  const ops::Span span(low, high);
  const Value<> point =
      select(part < 0.5, span.start() + span.length() * part, span.end() - span.length() * (1 - part));
  return select(low == high, low, select(isinf(low) || isinf(high), low + high, span.unscaled(point)));
}

Array quantile_of(const char* caller, ops::Nan nan, const Array& x, const Array& q, const Axes& axes, bool keepdims,
                  std::string_view method) {
  const bool picks = method == "lower" || method == "higher" || method == "nearest";
  if (!picks && method != "linear" && method != "midpoint") {
    throw ArgumentError(
        concat(caller, ": the method is linear, lower, higher, midpoint or nearest, not '", method, "'"));
  }
  if (q.dtype().is_complex) throw TypeError(concat(caller, ": quantiles are real numbers"));
  const SortedLines lines(caller, x, axes, keepdims, nan);
  const ItemType exact = common_place(caller, std::array{x, q}).default_float();
  Array fraction = checked_fraction(caller, q, exact);
  if (q.ndim() != 0) fraction = reshape(fraction, joined(q.shape(), Shape(lines.shape().size(), 1)));
  const Array place = fraction * astype(lines.count() - 1, exact);
  // An f32 may round the last place down.
  const auto item = [&](const Array& index) {
    return lines.at(where(fraction == 1, lines.count(), astype(index, int64)));
  };
  if (method == "nearest") return lines.unless_void(item(rint(place)));
  if (picks) return lines.unless_void(item(method == "lower" ? floor(place) : ceil(place)));
  // As in NumPy, the integers 0 and 1 give an item as it is.
  if (method == "linear" && !ops::is_inexact(q.dtype())) return lines.unless_void(item(place));
  const ItemType type = q.is_weak() ? ops::averaged_type(x) : promote_types(ops::averaged_type(x), q.dtype());
  const ItemType working = ops::working_type(type);
  const Array low = astype(item(floor(place)), working);
  const Array high = astype(item(ceil(place)), working);
  static const Formula interpolate("quantile", &interpolated);
  const Array between =
      method == "midpoint" ? ops::midpoint(low, high) : interpolate(low, high, astype(place - floor(place), working));
  return astype(lines.unless_void(between), type);
}

Array median_of(const char* caller, ops::Nan nan, const Array& x, const Axes& axes, bool keepdims) {
  const SortedLines lines(caller, x, axes, keepdims, nan);
  const ItemType working = ops::working_type(ops::averaged_type(x));
  const Array low = astype(lines.at((lines.count() - 1) >> 1), working);
  const Array high = astype(lines.at(lines.count() >> 1), working);
  return astype(lines.unless_void(ops::midpoint(low, high)), ops::averaged_type(x));
}

}  // namespace

Array quantile(const Array& x, const Array& q, const Axes& axes, bool keepdims, std::string_view method) {
  return quantile_of("quantile", ops::Nan::Spreads, x, q, axes, keepdims, method);
}

Array nanquantile(const Array& x, const Array& q, const Axes& axes, bool keepdims, std::string_view method) {
  return quantile_of("nanquantile", ops::Nan::Skipped, x, q, axes, keepdims, method);
}

Array median(const Array& x, const Axes& axes, bool keepdims) {
  return median_of("median", ops::Nan::Spreads, x, axes, keepdims);
}

Array nanmedian(const Array& x, const Axes& axes, bool keepdims) {
  return median_of("nanmedian", ops::Nan::Skipped, x, axes, keepdims);
}

}  // namespace treadle
