#include "ops/elementwise/numbers.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::ops {

Array as_strong(const Array& x, const Place& place) {
  if (!x.is_weak()) return x;
  const ItemType type = x.dtype();
  return astype(x, is_inexact(type) ? ItemType(place.default_float().part, type.is_complex) : type);
}

void check_fits(std::string_view caller, Scalar number, ItemType type) {
  const Scalar whole = is_float(number.type) ? Scalar(std::trunc(number.as_double())) : number;
  if (std::isnan(whole.as_double())) throw ArgumentError(concat(caller, ": ", type.name(), " cannot hold NaN"));
  if (std::is_lt(compare_exactly(whole, Scalar::lowest(type.part))) ||
      std::is_gt(compare_exactly(whole, Scalar::highest(type.part)))) {
    throw OverflowError(concat(caller, ": the ", is_float(number.type) ? "float " : "integer ", number.text(),
                               " is out of bounds for ", type.name()));
  }
}

Array as_item_of(std::string_view caller, const Array& x, ItemType type) {
  if (x.is_weak() && kind_of(type) == Kind::Integer) check_fits(caller, x.known_number()->real, type);
  return converted(caller, x, type);
}

std::partial_ordering compare_exactly(Scalar a, Scalar b) {
  if (is_float(a.type) == is_float(b.type)) {
    if (is_float(a.type)) return a.as_double() <=> b.as_double();
    return widened(a) <=> widened(b);
  }
  if (is_float(b.type)) return 0 <=> compare_exactly(b, a);
  if (std::isnan(a.as_double())) return std::partial_ordering::unordered;
  // Beyond every integer type, and within WideInteger.
  const double bounded = std::clamp(a.as_double(), -0x1p65, 0x1p65);
  const auto whole = static_cast<WideInteger>(bounded);
  if (whole != widened(b)) return whole <=> widened(b);
  return bounded <=> std::trunc(bounded);
}

}  // namespace treadle::ops
