#include "algorithms/image/filter_job.hpp"

#include "algorithms/image/soft_double.hpp"

namespace treadle::image {
namespace {

// Each of these rounds once, on every device.

Value<> plus(const Value<>& a, const Value<>& b) { return is_float(a.type()) ? a + b : soft_double::add(a, b); }

Value<> times(const Value<>& a, const Value<>& b) { return is_float(a.type()) ? a * b : soft_double::multiply(a, b); }

Value<> over(const Value<>& a, const Value<>& b) { return is_float(a.type()) ? a / b : soft_double::divide(a, b); }

Value<> negated(const Value<>& x) { return is_float(x.type()) ? -x : soft_double::negate(x); }

Value<> wrapped_integer(const Value<>& sum, DType type) {
  const auto truncated = [&](DType wide) {
    return is_float(sum.type()) ? cast(sum, wide) : soft_double::to_integer(sum, wide);
  };
  const Value<> whole = truncated(DType::I64);
  return type == DType::U64 ? select(whole < 0, cast(whole, type), truncated(type)) : cast(whole, type);
}

}  // namespace

Value<> FilterJob::item(const Operand& position) const {
  const Value<> loaded = items.view().unchecked()[position];
  return is_emulated() ? soft_double::from_integer(loaded) : cast(loaded, weights.type());
}

Value<bool> FilterJob::is_zero(const Value<>& weight) const { return (is_emulated() ? weight << 1 : weight) == 0; }

Value<> FilterJob::start(const Value<UIndex>& taps,
                         const std::function<Value<>(const Value<UIndex>& tap)>& item_at) const {
  if (summation == Summation::Any || summation == Summation::InOrder) return zero();
  const Value<UIndex> tap = terms(taps);
  return times(item_at(tap), weight(tap));
}

Value<UIndex> FilterJob::terms(const Value<UIndex>& taps) const {
  if (summation == Summation::Any || summation == Summation::InOrder) return taps;
  return summation == Summation::LastFirst ? taps - 1 : taps / 2;
}

Value<> FilterJob::add_term(const Value<>& sum, const Value<>& weight, const Value<>& item,
                            const std::function<Value<>()>& opposite) const {
  Value<> factor = item;
  if (summation == Summation::Symmetric) factor = plus(item, opposite());
  if (summation == Summation::Antisymmetric) factor = plus(item, negated(opposite()));
  const bool fuses = summation == Summation::Any && !is_emulated();
  const Value<> more =
      fuses ? relaxed([&] { return multiply_add(weight, factor, sum); }) : plus(sum, times(factor, weight));
  return skips_zeros ? select(is_zero(weight), sum, more) : more;
}

void FilterJob::write(const Value<UIndex>& position, const Value<>& sum) const {
  const Value<> scaled = divisor ? over(sum, divisor->get()) : sum;
  const Value<> result = is_float(items.type()) ? cast(scaled, items.type()) : wrapped_integer(scaled, items.type());
  writer({position, position, result, result});
}

}  // namespace treadle::image
