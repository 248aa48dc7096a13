#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace ops {
namespace {

/// Gives its second operand, and fails with the message where its first is true.
Formula failing_where(const char* name, const char* problem) {
  return Formula(name, [name, problem](const Tuple& values) {
    check(!values[0], concat(name, ": ", problem));
    return sublist(values, 1);
  });
}

class Extreme {
 public:
  Extreme(const char* name, bool least, Nan nan)
      : name_(name),
        least_(least),
        nan_(nan),
        unless_empty_(failing_where(name, "the array is empty")),
        unless_all_nan_(failing_where(name, "a slice holds only NaN")) {}

  Array value(const Array& x, const Axes& axes, bool keepdims) const {
    static const Formula zero("index", [](const Tuple& /*parts*/) { return Value<std::uint32_t>(0); });
    const Reduction over = checked(x, axes, keepdims);
    if (!over.is_counted() && !x.dtype().is_complex) return over({x}, extreme_monoid(least_, nan_, x.dtype()))[0];
    const Contest contest(least_, nan_, x, zero(x));
    const std::vector<Array> winner = over(contest.entries(), contest.op());
    return over.is_counted() ? unless_empty_(contest.is_empty(winner), contest.value(winner)) : contest.value(winner);
  }

  Array index(const Array& x, OptionalAxis axis, bool keepdims) const {
    if (!axis || x.ndim() == 0) {
      return with_shape(index(ravel(x), axis.value_or(0), false), Shape(keepdims ? x.ndim() : 0, 1));
    }
    const Reduction over = checked(x, *axis, keepdims);
    const Contest contest(least_, nan_, x, indices_along(x, resolve_axis(name_, *axis, x.ndim())));
    const std::vector<Array> winner = over(contest.entries(), contest.op());
    Array found = astype(winner[1], int64);
    if (over.is_counted()) found = unless_empty_(contest.is_empty(winner), found);
    return nan_ == Nan::Skipped ? unless_all_nan_(contest.is_all_nan(winner), found) : found;
  }

 private:
  Reduction checked(const Array& x, const Axes& axes, bool keepdims) const {
    Reduction over(name_, x, axes, keepdims);
    if (over.length() == 0) {
      throw ArgumentError(
          concat(name_, ": there are no items to reduce in an array of shape ", shape_text(x.capacity())));
    }
    return over;
  }

  const char* name_;
  bool least_;
  Nan nan_;
  Formula unless_empty_;
  Formula unless_all_nan_;
};

}  // namespace
}  // namespace ops

#define TREADLE_EXTREME(name, index_name, least, nan)                     \
  Array name(const Array& x, const Axes& axes, bool keepdims) {           \
    static const ops::Extreme extreme(#name, least, ops::Nan::nan);       \
    return extreme.value(x, axes, keepdims);                              \
  }                                                                       \
  Array index_name(const Array& x, OptionalAxis axis, bool keepdims) {    \
    static const ops::Extreme extreme(#index_name, least, ops::Nan::nan); \
    return extreme.index(x, axis, keepdims);                              \
  }
TREADLE_EXTREME(min, argmin, true, Spreads)
TREADLE_EXTREME(max, argmax, false, Spreads)
TREADLE_EXTREME(nanmin, nanargmin, true, Skipped)
TREADLE_EXTREME(nanmax, nanargmax, false, Skipped)
#undef TREADLE_EXTREME

}  // namespace treadle
