#include "ops/elementwise/spans.hpp"

#include "base/lists.hpp"
#include "ops/shaping/strided.hpp"
#include "treadle/lang/bits.hpp"

namespace treadle::ops {

Span::Span(Real first, Real last) {
  const DType type = first.type();
  // A length below this gives subnormal steps when it is cut into as many as an array has items.
  const double least_length = type == DType::F64 ? 0x1p-974 : 0x1p-78;
  const Value<> length = abs(opaque(last - first));
  const auto choose = [&](double if_long, double if_short) {
    return select(isinf(length), if_long, select(length > 0 && length < least_length, if_short, cast(1, type)));
  };
  const Value<> scale = choose(0.5, 0x1p72);
  start_ = opaque(first * scale);
  end_ = opaque(last * scale);
  inverse_scale_ = choose(2, 0x1p-72);
}

Difference::Difference(const Array& from, const Array& to, ItemType type) {
  static const Formula distance("difference", [](Real a, Real b) { return absolute_difference(a, b); });
  if (is_integer(from.dtype().part)) {
    const Array size = astype(distance(from, to), type);
    held_ = value_ = where(to < from, -size, size);
    return;
  }
  const Array first = astype(from, type);
  const Array last = astype(to, type);
  value_ = last - first;
  is_whole_ = isfinite(value_);
  held_ = where(*is_whole_, value_, last * 0.5 - first * 0.5);
}

Difference Difference::of_neighbors(const Array& x, std::size_t axis, ItemType type) {
  return {sliced(x, axis, {0, -1}), sliced(x, axis, {1}), type};
}

Array Difference::divide_into(const Array& dividend) const {
  return (is_whole_ ? where(*is_whole_, dividend, dividend * 0.5) : dividend) / held_;
}

Array Difference::doubled(const Array& x) const { return is_whole_ ? where(*is_whole_, x, x + x) : x; }

Array midpoint(const Array& a, const Array& b) {
  static const Formula formula("midpoint", [](const Tuple& values) {
    const std::size_t parts = values.size() / 2;
    return make_list(parts, [&](unsigned k) {
      // Halving first would round subnormals.
      const Value<> sum = opaque(values[k] + values[parts + k]);
      return select(isinf(sum), opaque(values[k] * 0.5) + opaque(values[parts + k] * 0.5), sum * 0.5);
    });
  });
  return formula(a, b);
}

}  // namespace treadle::ops
