#include "base/lists.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle {
namespace ops {
namespace {

Scalar largest_finite(DType type) { return {type, Scalar::highest(type).bits - 1}; }

/// Whether a weak bound lies past that end of an integer type, where it clips nothing.
bool is_beyond(const Array& bound, ItemType type, bool below) {
  return overflows(bound, type) && (bound.known_number()->real.as_double() < 0) == below;
}

}  // namespace
}  // namespace ops

Array where(const Array& condition, const Array& chosen, const Array& otherwise) {
  static const Formula choose("where", [](const Tuple& values) {
    const std::size_t parts = values.size() / 2;
    return select(values[0], sublist(values, 1, parts), sublist(values, 1 + parts));
  });
  const std::array<Array, 3> operands = {condition.dtype() == bool_ ? condition : astype(condition, bool_), chosen,
                                         otherwise};
  const ItemType type = ops::promoted("where", operands);
  return choose(operands[0], ops::converted("where", chosen, type), ops::converted("where", otherwise, type));
}

Array clip(const Array& x, const std::optional<Array>& low, const std::optional<Array>& high) {
  const bool has_low = low && !ops::is_beyond(*low, x.dtype(), true);
  const bool has_high = high && !ops::is_beyond(*high, x.dtype(), false);
  std::vector<Array> operands = {ops::as_strong(x, low.value_or(high.value_or(x)).place())};
  if (has_low) operands.push_back(*low);
  if (has_high) operands.push_back(*high);
  const ItemType type = ops::promoted("clip", operands);
  Array result = ops::converted("clip", x, type);
  if (has_low) result = maximum(result, ops::converted("clip", *low, type));
  if (has_high) result = minimum(result, ops::converted("clip", *high, type));
  return detach(result);
}

Array nan_to_num(const Array& x, double nan, std::optional<double> posinf, std::optional<double> neginf) {
  static const Formula replace("nan_to_num", [](const Tuple& values) {
    return map_list(sublist(values, 3), [&](ops::Real part) {
      return select(isnan(part), values[0], select(isinf(part), select(signbit(part), values[2], values[1]), part));
    });
  });
  if (!ops::is_inexact(x.dtype())) return astype(x, x.dtype());
  const DType part = x.dtype().part;
  const double largest = ops::largest_finite(part).as_double();
  return replace(ops::number_as(nan, part), ops::number_as(posinf.value_or(largest), part),
                 ops::number_as(neginf.value_or(-largest), part), x);
}

Array isclose(const Array& a, const Array& b, double rtol, double atol, bool equal_nan) {
  const std::array<Array, 3> operands = {a, b, 1.0};
  const ItemType type = ops::promoted("isclose", operands);
  const Array x = astype(a, type);
  const Array y = astype(b, type);
  const Array close = (abs(x - y) <= atol + rtol * abs(y) && isfinite(y)) || x == y;
  return equal_nan ? close || (isnan(x) && isnan(y)) : close;
}

Array allclose(const Array& a, const Array& b, double rtol, double atol, bool equal_nan) {
  return all(isclose(a, b, rtol, atol, equal_nan));
}

Array array_equal(const Array& a, const Array& b, bool equal_nan) {
  const std::array<Array, 2> both = {a, b};
  if (a.shape() != b.shape()) return Array::constant({false, false}, bool_, common_place("array_equal", both));
  return all(equal_nan ? a == b || (isnan(a) && isnan(b)) : a == b);
}

}  // namespace treadle
