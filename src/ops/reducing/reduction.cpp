#include "ops/reducing/reduction.hpp"

#include "array/record/views.hpp"
#include "base/lists.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ops {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

ItemType accumulated_type(ItemType type) {
  if (is_inexact(type)) return type;
  return is_unsigned(type.part) ? uint64 : int64;
}

// Factors are multiplied in groups. With plain floats, the product of one group could overflow and meet the 0 of
// another, which is NaN where a product from left to right is finite. So each carries its exponent apart.

/// The number `parts` * step^`steps`, where the step is a power of two near the square root of the largest float.
struct ScaledFactor {
  Tuple parts;
  Value<> steps;

  bool is_double() const { return parts[0].type() == DType::F64; }
  Tuple values() const { return joined(parts, {steps}); }

  /// Moves one step from `parts` to `steps`, or back. That changes no digit.
  void shift(const Value<bool>& shrinks, const Value<bool>& grows) {
    const double step = is_double() ? 0x1p500 : 0x1p60;
    const Value<> scale = select(shrinks, 1 / step, select(grows, step, cast(1, parts[0].type())));
    for (Value<>& part : parts) part = opaque(part * scale);
    steps = steps + cast(shrinks, steps.type()) - cast(grows, steps.type());
  }

  /// Takes a step toward the sizes whose products are in range. One brings back such a product, and two any float.
  void normalize() {
    const double limit = is_double() ? 0x1p340 : 0x1p40;
    const Value<> size = parts.size() == 1 ? abs(parts[0]) : abs(parts[0]) + abs(parts[1]);
    shift(size > limit, size < 1 / limit);
  }
};

/// Each factor as the two arrays of a ScaledFactor, whose integer holds the steps of `length` factors.
std::vector<Array> scaled_factors(const Array& x, std::int64_t length) {
  static const auto normalized = [](const Tuple& parts) {
    ScaledFactor factor = {parts, Value<std::int32_t>(0)};
    factor.normalize();
    factor.normalize();
    return factor;
  };
  static const Formula scaled("prod", [](const Tuple& parts) { return normalized(parts).parts; });
  static const Formula steps_of("prod", [](const Tuple& parts) { return normalized(parts).steps; });
  return {scaled(x), astype(steps_of(x), length < 1 << 28 ? int32 : int64)};
}

Monoid scaled_product(bool is_complex) {
  const auto combine = [is_complex](const Tuple& both) {
    ScaledFactor product = {is_complex ? parts_of(Complex<>{both[0], both[1]} * Complex<>{both[3], both[4]})
                                       : Tuple{opaque(both[0] * both[2])},
                            both[both.size() / 2 - 1] + both.back()};
    product.normalize();
    return product.values();
  };
  return (is_complex ? Monoid({1, 0, 0}, combine) : Monoid({1, 0}, combine)).commutative();
}

Tuple unscaled_factor(const Tuple& values) {
  ScaledFactor factor = {sublist(values, 0, values.size() - 1), values.back()};
  // After four steps it is infinite or 0. Processors are slow to underflow, and a long product often ends at 0.
  for (Value<>& part : factor.parts) part = select(factor.steps <= -4 && isfinite(part), copysign(0, part), part);
  for (int k = 0; k < 4; ++k) factor.shift(factor.steps < 0, factor.steps > 0);
  return factor.parts;
}

/// Monoid::argmin() or argmax() for items of two parts and an index.
Monoid complex_extreme(bool least, DType index) {
  const double worst = least ? infinity : -infinity;
  const auto combine = [least](const Tuple& both) {
    const auto beats = [&](std::size_t first, std::size_t second) {
      const Complex<> a = {both[first], both[first + 1]};
      const Complex<> b = {both[second], both[second + 1]};
      return (least ? complex_less(a, b) : complex_less(b, a)) || (has_nan(a) && !has_nan(b));
    };
    return select(beats(3, 0) || (!beats(0, 3) && both[5] < both[2]), sublist(both, 3), sublist(both, 0, 3));
  };
  return Monoid({worst, worst, Scalar::highest(index)}, combine).commutative();
}

}  // namespace

Reduction::Reduction(const char* name, const Array& x, const Axes& axes, bool keepdims)
    : name_(name), axes_(axes.resolve(name, x.ndim())), is_counted_(x.is_counted() && !axes_.empty()) {
  std::ranges::sort(axes_);
  Shape shape = x.capacity();
  for (const std::size_t axis : axes_) length_ *= std::exchange(shape[axis], 1);
  if (keepdims && !axes_.empty()) kept_shape_ = shape;
}

std::vector<Array> Reduction::unrolled(const Array& terms) const {
  constexpr std::int64_t longest = 8;
  constexpr std::int64_t least_items = 1 << 18;
  if (axes_.size() != 1 || is_counted_ || length_ < 2 || length_ > longest || terms.size() < least_items ||
      !lazy::is_cheap_to_recompute(terms))
    return {};
  const Shape kept =
      kept_shape_.value_or(joined(sublist(terms.shape(), 0, axes_[0]), sublist(terms.shape(), axes_[0] + 1)));
  return make_list(length_, [&](std::int64_t k) {
    ArrayLayout layout = ArrayLayout::row_major(terms.shape());
    layout.cut(axes_[0], {k, k + 1});
    return with_shape(strided_view(terms, layout), kept);
  });
}

std::vector<Array> Reduction::operator()(const std::vector<Array>& tuple, const Monoid& op) const {
  const std::vector<Array> results = reduce_over(name_, tuple, axes_, op);
  return kept_shape_ ? map_list(results, [&](const Array& result) { return with_shape(result, *kept_shape_); })
                     : results;
}

Accumulation::Accumulation(Operation operation, Nan nan, const Array& x, OptionalType wanted, std::int64_t length)
    : type(wanted.value_or(accumulated_type(x.dtype()))), op(operation == Sum ? Monoid::sum() : Monoid::product()) {
  const Array numbers = nan == Nan::Skipped && is_inexact(x.dtype()) ? where(isnan(x), operation == Product, x) : x;
  // Flags are counted in 32 bits where those suffice, since many devices emulate 64.
  const bool counts_flags = x.dtype() == bool_ && kind_of(type) == Kind::Integer;
  terms = {counts_flags ? astype(x, counting_type(length)) : astype(astype(numbers, type), working_type(type))};
  if (operation == Product && is_inexact(type)) {
    terms = scaled_factors(terms[0], length);
    op = scaled_product(type.is_complex);
  }
}

Array Accumulation::result(const std::vector<Array>& combined) const {
  static const Formula unscaled("prod", &unscaled_factor);
  return astype(combined.size() == 1 ? combined[0] : unscaled(combined), type);
}

Contest::Contest(bool least, Nan nan, const Array& x, const Array& indices)
    : skips_(nan == Nan::Skipped && is_inexact(x.dtype())),
      no_index_(Scalar::highest(indices.dtype().part).bits),
      entries_{x, indices},
      op_(least ? Monoid::argmin() : Monoid::argmax()) {
  if (x.dtype().is_complex) op_ = complex_extreme(least, indices.dtype().part);
  if (!skips_) return;
  const Scalar worst = least ? Scalar::highest(x.dtype().part) : Scalar::lowest(x.dtype().part);
  const Array loser = Array::constant({worst, x.dtype().is_complex ? worst : Scalar(worst.type, 0)}, x.dtype());
  const Array missing = isnan(x);
  entries_ = {where(missing, loser, x), where(missing, no_index_ - 1, indices)};
}

Array Contest::value(const std::vector<Array>& winner) const {
  return skips_ ? where(is_all_nan(winner), not_a_number, winner[0]) : winner[0];
}

Array Contest::is_all_nan(const std::vector<Array>& winner) const { return winner[1] == no_index_ - 1; }
Array Contest::is_empty(const std::vector<Array>& winner) const { return winner[1] == no_index_; }

Array indices_along(const Array& x, std::size_t axis) {
  const Array indices = x.ndim() == 1 ? positions_like(x) : coordinates(x.shape(), axis, x.place());
  return astype(indices, counting_type(x.capacity()[axis]));
}

Monoid extreme_monoid(bool least, Nan nan, ItemType type) {
  if (nan == Nan::Spreads || !is_inexact(type)) return least ? Monoid::minimum() : Monoid::maximum();
  const auto combine = [least](Real a, Real b) { return select(isnan(a) || (least ? b < a : b > a), b, a); };
  return Monoid({not_a_number}, combine).commutative();
}

}  // namespace treadle::ops
