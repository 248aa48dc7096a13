#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/sorting.hpp"
#include "treadle/ops/statistics.hpp"

namespace treadle {
namespace {

Value<> point_on_line(const Value<>& x, const Value<>& x0, const Value<>& x1, const Value<>& y0, const Value<>& y1) {
  const Value<> slope = (y1 - y0) / (x1 - x0);
  const double least_normal = x.type() == DType::F32 ? 0x1p-126 : 0x1p-1022;
  const Value<bool> is_ordinary = isfinite(slope) && abs(slope) >= least_normal;
  // Otherwise a difference or the slope is out of range. From the nearer end, the share of the way is at most a half.
  const Value<bool> from_end = x1 - x < x - x0;
  const Value<> shrink = select(isinf(x1 - x0), cast(0.5, x.type()), 1);
  const Value<> share = (x - select(from_end, x1, x0)) * shrink / (x1 * shrink - x0 * shrink);
  const Value<> careful = select(from_end, y1, y0) + (share * y1 - share * y0);
  // Between two finite points an infinite value wins, however small its share.
  const Value<bool> is_unbounded = isfinite(x0) && isfinite(x1) && (isinf(y0) || isinf(y1));
  const Value<> between = select(is_ordinary, slope * (x - x0) + y0, select(is_unbounded, y0 + y1, careful));
  return select(isnan(x), x, select(x == x0 || y0 == y1, y0, between));
}

/// The line through the point `before` and the next.
Array on_segment(const Array& at, const Array& knots, const Array& values, const Array& before) {
  static const Formula line("interp", [](const Tuple& operands) {
    const std::size_t parts = (operands.size() - 3) / 2;
    return make_list(parts, [&](unsigned k) {
      return point_on_line(operands[0], operands[1], operands[2], operands[3 + k], operands[3 + parts + k]);
    });
  });
  return line(at, at_positions(knots, before), at_positions(knots, before + 1), at_positions(values, before),
              at_positions(values, before + 1));
}

Array between_knots(const Array& at, const Array& knots, const Array& values, const Interpolation& options) {
  const std::string_view method = options.method;
  const auto value_at = [&](const Array& index) { return where(isnan(at), at, at_positions(values, index)); };
  if (method == "next") return value_at(searchsorted(knots, at));
  const Array before = maximum(searchsorted(knots, at, "right") - 1, 0);
  if (method == "previous") return value_at(before);
  if (method == "nearest")
    return value_at(before + (at > at_positions(knots, before) / 2 + at_positions(knots, before + 1) / 2));
  if (method != "linear")
    throw ArgumentError(concat("interp: the method is 'linear', 'nearest', 'previous' or 'next', not '", method, "'"));
  if (!options.extrapolates) return on_segment(at, knots, values, before);
  if (knots.size() < 2) throw ArgumentError("interp: a line needs two points to be extrapolated");
  return where(at == knots[-1], values[-1], on_segment(at, knots, values, minimum(before, knots.size() - 2)));
}

}  // namespace

Array interpolate(const Array& x, const Array& xp, const Array& fp, const Interpolation& options) {
  if (xp.ndim() != 1 || xp.shape() != fp.shape() || xp.size() == 0) {
    throw ArgumentError(concat("interp: xp and fp have one axis of one length above 0, not the shapes ",
                               shape_text(xp.shape()), " and ", shape_text(fp.shape())));
  }
  if (x.dtype().is_complex || xp.dtype().is_complex) throw TypeError("interp: x and xp are real");
  if (options.extrapolates && (options.left || options.right || options.period))
    throw ArgumentError("interp: extrapolate excludes left, right and period");
  const ItemType type = common_place("interp", std::array{x, xp, fp}).default_float();
  const Array at = astype(x, type);
  const Array knots = astype(xp, type);
  const Array values = astype(fp, {type.part, fp.dtype().is_complex});
  if (options.period) {
    const double length = std::abs(*options.period);
    if (length == 0) throw ArgumentError("interp: the period must not be 0");
    const Array order = argsort(knots % length);
    const Array turn = take(knots % length, order);
    const Array around = concatenate({turn[Slice{-1}] - length, turn, turn[Slice{0, 1}] + length});
    return interpolate(at % length, around, pad(take(values, order), {1}, "wrap"), {options.method});
  }
  Array inside = between_knots(at, knots, values, options);
  if (options.extrapolates) return inside;
  const auto outside = [&](const std::optional<Array>& given, std::int64_t end) {
    return given ? astype(*given, values.dtype()) : values[end];
  };
  return where(at < knots[0], outside(options.left, 0), where(at > knots[-1], outside(options.right, -1), inside));
}

Array interp(const Array& x, const Array& xp, const Array& fp, const std::optional<Array>& left,
             const std::optional<Array>& right, std::optional<double> period) {
  return interpolate(x, xp, fp, {.left = left, .right = right, .period = period});
}

}  // namespace treadle
