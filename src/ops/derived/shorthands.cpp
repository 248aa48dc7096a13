#include "treadle/ops/shorthands.hpp"

#include <cmath>

#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle {
namespace {

/// Integers become the smallest float that holds them, as they do in a ufunc.
Array as_real_floats(std::string_view caller, const Array& x) {
  if (x.dtype().is_complex) throw TypeError(concat(caller, ": takes real numbers, not ", x.dtype().name()));
  return astype(x, fabs(x).dtype());
}

}  // namespace

Array ptp(const Array& x, const Axes& axes, bool keepdims) { return max(x, axes, keepdims) - min(x, axes, keepdims); }

Array sinc(const Array& x) {
  const Array items = ops::as_strong(x, Place());
  const ItemType type = ops::averaged_type(items);
  const Array angle = std::numbers::pi * astype(items, ops::working_type(type));
  Array ratio = sin(angle) / angle;
  // The angle of one of the largest floats overflows.
  if (!type.is_complex) ratio = where(isinf(angle) && isfinite(items), 0, ratio);
  return astype(where(angle == 0, 1, ratio), type);
}

Array unwrap(const Array& x, std::optional<double> discontinuity, std::int64_t axis, const Array& period) {
  if (x.dtype().is_complex || !(is_float(x.dtype().part) || is_signed(x.dtype().part))) {
    throw TypeError(concat("unwrap: takes signed integers and real floats, not ", x.dtype().name()));
  }
  const ItemType type = (x * period).dtype();
  // Steps between narrow integers would wrap, and float16 cannot count many turns.
  const Array items = astype(moveaxis(x, axis, -1), ops::is_inexact(type) ? ops::working_type(type) : int64);
  const Array later = items.at({ellipsis, Slice{1}});
  const Array steps = later - items.at({ellipsis, Slice{0, -1}});
  const Array turns = ops::is_inexact(type) ? where(isinf(steps), ops::not_a_number, ceil(abs(steps) / period - 0.5))
                                            : floor_divide(abs(steps) + floor_divide(period - 1, 2), period);
  // Whole turns add up exactly, where the corrections themselves would drift.
  const Array counts = cumsum(where(abs(steps) < discontinuity.value_or(0), 0, sign(steps) * turns), -1);
  const Array line =
      concatenate({items.at({ellipsis, Slice{0, 1}}), later - period * astype(counts, items.dtype())}, -1);
  return astype(moveaxis(line, -1, axis), type);
}

Array digitize(const Array& x, const Array& edges, bool right) {
  if (x.dtype().is_complex || edges.dtype().is_complex) throw TypeError("digitize: takes real numbers");
  if (edges.ndim() != 1) {
    throw ArgumentError(concat("digitize: the edges must have one axis, not the shape ", shape_text(edges.shape())));
  }
  const std::string_view side = right ? "left" : "right";
  const Array earlier = edges[Slice{0, -1}];
  const Array later = edges[Slice{1}];
  // NaN is greatest, as in a sort.
  if (all(later >= earlier || isnan(later)).item<bool>()) return searchsorted(edges, x, side);
  if (all(later <= earlier || isnan(earlier)).item<bool>()) return edges.size() - searchsorted(flip(edges), x, side);
  throw ArgumentError("digitize: the edges must all rise or all fall");
}

Array ediff1d(const Array& x, const std::optional<Array>& to_end, const std::optional<Array>& to_begin) {
  const Array items = ravel(ops::as_strong(x, Place()));
  const auto fitted = [&](const std::optional<Array>& end) {
    if (!end) return items[Slice{0, 0}];
    const bool loses_sign = is_signed(end->dtype().part) && is_unsigned(x.dtype().part);
    if (ops::kind_of(end->dtype()) > ops::kind_of(x.dtype()) || loses_sign) {
      throw TypeError(concat("ediff1d: cannot put ", end->dtype().name(), " beside ", x.dtype().name()));
    }
    return ravel(astype(*end, x.dtype()));
  };
  const Array steps = items[Slice{1}] - items[Slice{0, -1}];
  return to_begin || to_end ? concatenate({fitted(to_begin), steps, fitted(to_end)}) : steps;
}

Array float_power(const Array& a, const Array& b) {
  const DType part = common_place("float_power", std::array{a, b}).default_float().part;
  const ItemType type = {part, a.dtype().is_complex || b.dtype().is_complex};
  return pow(astype(a, type), astype(b, type));
}

std::pair<Array, Array> modf(const Array& x) {
  const Array items = as_real_floats("modf", x);
  const Array whole = trunc(items);
  return {copysign(where(isinf(items), 0, items - whole), items), whole};
}

std::pair<Array, Array> frexp(const Array& x) {
  static const Formula fraction("frexp", [](const Value<>& item) { return frexp(item).fraction; });
  static const Formula exponent("frexp", [](const Value<>& item) { return frexp(item).exponent; });
  const Array items = as_real_floats("frexp", x);
  const Array wide = astype(items, ops::working_type(items.dtype()));
  return {astype(fraction(wide), items.dtype()), exponent(wide)};
}

Array spacing(const Array& x) {
  const Array items = as_real_floats("spacing", x);
  const Array up = nextafter(items, HUGE_VAL) - items;
  // NumPy steps up from a negative float16.
  return where(isinf(items), ops::not_a_number,
               items.dtype() == float16 ? up : where(items < 0, nextafter(items, -HUGE_VAL) - items, up));
}

ArrayRef real_if_close(const ArrayRef& x, double tolerance) {
  if (!x.dtype().is_complex) return x;
  if (tolerance > 1) tolerance *= x.dtype() == complex64 ? 0x1p-23 : 0x1p-52;
  return all(abs(imag(x.value())) < tolerance).item<bool>() ? real(x) : x;
}

Array sort_complex(const Array& x) {
  const bool is_narrow = ops::kind_of(x.dtype()) == ops::Kind::Integer && size_of(x.dtype().part) <= 2;
  const DType part = is_narrow ? DType::F32 : x.place().default_float().part;
  return astype(sort(x), x.dtype().is_complex ? x.dtype() : ItemType(part, true));
}

}  // namespace treadle
