#include "treadle/ops/moving.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/numerics/sliding.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

/// Up to this length each window is sorted in registers.
constexpr std::int64_t longest_sorted_window = 32;

/// One call's windows.
class Moving {
 public:
  Moving(const char* name, const Array& x, const MovingWindow& window)
      : name_(name),
        x_(x),
        skips_nan_(window.skips_nan && ops::is_inexact(x.dtype())),
        least_count_(window.least_count),
        sliding_{resolve_axis(name, window.axis, x.ndim()), window.length} {
    const std::int64_t items = x.shape()[sliding_.axis];
    if (window.mode != "valid" && window.mode != "trailing" && window.mode != "centered")
      throw ArgumentError(concat(name, ": mode is 'valid', 'trailing' or 'centered', not '", window.mode, "'"));
    if (window.length < 1 || (window.mode == "valid" && window.length > items))
      throw ArgumentError(concat(name, ": a window of ", window.length, " does not suit an axis of ", items));
    if (least_count_ && (*least_count_ < 0 || *least_count_ > window.length))
      throw ArgumentError(concat(name, ": min_count must be from 0 to the window's ", window.length));
    if (window.mode == "valid") return;
    // No window needs to reach further than across the whole axis.
    const std::int64_t before = window.mode == "trailing" ? window.length - 1 : window.length / 2;
    sliding_.before = std::min(before, std::max<std::int64_t>(items - 1, 0));
    sliding_.after = std::min(window.length - 1 - before, std::max<std::int64_t>(items - 1, 0));
    sliding_.length = sliding_.before + 1 + sliding_.after;
  }

  Array total(const Array& terms) const {
    if (terms.dtype().is_complex) return make_complex(total(real(terms)), total(imag(terms)));
    return folded({terms}, {Monoid::sum(), {astype(0, terms.dtype())}})[0];
  }

  std::vector<Array> folded(const std::vector<Array>& tuple, const ops::Folding& folding) const {
    return ops::folded_windows(name_, tuple, sliding_, folding);
  }

  /// `items`, with `identity` for each that is skipped.
  Array kept(const Array& items, const Array& identity) const {
    return skips_nan_ ? where(isnan(x_), identity, items) : items;
  }

  /// How many items each window has. It broadcasts to the results.
  const Array& count() {
    if (!count_) count_ = skips_nan_ ? total(astype(!isnan(x_), counting_type())) : places();
    return *count_;
  }

  /// In `type`, with NaN for the windows that have too few items.
  Array result(const Array& values, ItemType type, std::int64_t needed = 0) {
    const std::int64_t least = std::max(least_count_.value_or(0), skips_nan_ ? needed : 0);
    const Array typed = astype(values, least_count_ && !ops::is_inexact(type) ? x_.place().default_float() : type);
    return least == 0 ? typed : where(count() < least, ops::not_a_number, typed);
  }

  Array working_items() const {
    if (x_.dtype().is_complex) throw TypeError(concat(name_, ": takes real numbers"));
    return astype(x_, ops::working_type(ops::averaged_type(x_)));
  }

  Array extreme(bool least) {
    if (x_.dtype().is_complex) throw TypeError(concat(name_, ": takes real numbers"));
    const ops::Folding folding = ops::extreme_folding(least, x_.dtype());
    return result(folded({kept(x_, folding.identity[0])}, folding)[0], x_.dtype(), 1);
  }

  // Places beyond the ends are NaN too, so the ranks that matter are those among the numbers.
  Array median() {
    const auto axis = static_cast<std::int64_t>(sliding_.axis);
    const bool is_cut = sliding_.before + sliding_.after != 0;
    Shape widths(2 * x_.ndim() - 2);
    widths.insert(widths.end(), {sliding_.before, sliding_.after});
    Array lines = moveaxis(working_items(), axis, -1);
    if (x_.size() == 0) return result(total(working_items()), ops::averaged_type(x_));
    if (is_cut) lines = pad(lines, widths, "constant", ops::not_a_number);
    const bool is_short = sliding_.length <= longest_sorted_window;
    Array medians;
    if (is_short) {
      const Array windows = sliding_window_view(lines, {sliding_.length}, -1);
      medians = is_cut || skips_nan_ ? nanmedian(windows, -1) : treadle::median(windows, -1);
    } else {
      const Array numbers = moveaxis(ops::with_ndim(count(), x_.ndim()), axis, -1);
      const auto [low, high] =
          ops::ranked_windows(lines, sliding_.length, astype(maximum(numbers - 1, 0) >> 1, uint32));
      medians = where((numbers & 1) == 1, low, ops::midpoint(low, high));
    }
    medians = moveaxis(medians, -1, axis);
    if ((is_cut || !is_short) && !skips_nan_ && ops::is_inexact(x_.dtype()))
      medians = where(folded({isnan(x_)}, ops::extreme_folding(false, bool_))[0], ops::not_a_number, medians);
    return result(medians, ops::averaged_type(x_));
  }

 private:
  ItemType counting_type() const { return x_.shape()[sliding_.axis] >> 29 == 0 ? int32 : int64; }

  Array places() const {
    const std::int64_t items = x_.shape()[sliding_.axis];
    if (sliding_.before + sliding_.after == 0) return astype(sliding_.length, counting_type());
    const Array own = ops::numbered(items, counting_type(), x_.place());
    return ops::along_axis(minimum(own, sliding_.before) + minimum(items - 1 - own, sliding_.after) + 1, sliding_.axis,
                           x_.ndim());
  }

  const char* name_;
  Array x_;
  bool skips_nan_;
  std::optional<std::int64_t> least_count_;
  ops::Sliding sliding_;
  std::optional<Array> count_;
};

/// Chan's rule for two sets' counts, means and sums of squared deviations, which cancels nothing.
Tuple merged_moments(const Tuple& both) {
  const Value<> count = both[0] + both[3];
  const Value<> step = both[4] - both[1];
  const Value<> move = step * (both[3] / count);
  const Tuple merged = {count, both[1] + move, both[2] + both[5] + step * move * both[0]};
  return select(both[0] == 0, sublist(both, 3), select(both[3] == 0, sublist(both, 0, 3), merged));
}

Array moving_variances(Moving& moving, double correction) {
  const Array items = moving.working_items();
  const Array zero = astype(0, items.dtype());
  const Array deviations = where(isfinite(items), zero, ops::not_a_number);
  const std::vector<Array> moments =
      moving.folded({moving.kept(ones_like(items), zero), moving.kept(items, zero), moving.kept(deviations, zero)},
                    {Monoid({0, 0, 0}, merged_moments), {zero, zero, zero}});
  return where(moments[0] > std::max(correction, 0.0), moments[2] / (moments[0] - correction), ops::not_a_number);
}

}  // namespace

Array moving_sum(const Array& x, const MovingWindow& window) {
  Moving moving("moving_sum", x, window);
  const ItemType whole = is_signed(x.dtype().part) || x.dtype() == bool_ ? int64 : uint64;
  const ItemType type = ops::is_inexact(x.dtype()) ? x.dtype() : whole;
  return moving.result(moving.total(moving.kept(astype(x, ops::working_type(type)), 0)), type);
}

Array moving_mean(const Array& x, const MovingWindow& window) {
  Moving moving("moving_mean", x, window);
  const ItemType type = ops::averaged_type(x);
  const Array sums = moving.total(moving.kept(astype(x, ops::working_type(type)), 0));
  return moving.result(sums / astype(moving.count(), sums.dtype().part), type);
}

Array moving_min(const Array& x, const MovingWindow& window) { return Moving("moving_min", x, window).extreme(true); }
Array moving_max(const Array& x, const MovingWindow& window) { return Moving("moving_max", x, window).extreme(false); }

Array moving_var(const Array& x, const MovingWindow& window, double correction) {
  Moving moving("moving_var", x, window);
  return moving.result(moving_variances(moving, correction), ops::averaged_type(x));
}

Array moving_std(const Array& x, const MovingWindow& window, double correction) {
  Moving moving("moving_std", x, window);
  return moving.result(sqrt(moving_variances(moving, correction)), ops::averaged_type(x));
}

Array moving_median(const Array& x, const MovingWindow& window) { return Moving("moving_median", x, window).median(); }

}  // namespace treadle
