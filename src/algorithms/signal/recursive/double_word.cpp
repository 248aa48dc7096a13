#include "algorithms/signal/recursive/double_word.hpp"

#include "lang/math/extended.hpp"
#include "lang/math/two_sum.hpp"

namespace treadle::signal {

DoubleWord DoubleWord::normalized() const {
  const DoubleWord sum = DoubleWord{high} + DoubleWord{low.value_or(cast(0, high.type()))};
  const Value<bool> is_number = isfinite(*sum.low);
  return {select(is_number, sum.high, high), select(is_number, *sum.low, 0)};
}

DoubleWord DoubleWord::operator-() const { return low ? DoubleWord{-high, -*low} : DoubleWord{-high}; }

DoubleWord DoubleWord::operator+(const DoubleWord& other) const {
  auto [sum, error] = lang::two_sum(high, other.high);
  if (low) error = error + *low;
  if (other.low) error = error + *other.low;
  return {sum, error};
}

// Dekker's product, since a device's multiply_add() may round twice.
DoubleWord DoubleWord::operator*(const DoubleWord& other) const {
  const lang::FloatFormat format(high.type());
  const lang::Extended a = lang::split_digits(format, high);
  const lang::Extended b = lang::split_digits(format, other.high);
  const Value<> product = high * other.high;
  Value<> error = multiply_add(a.high, b.low, multiply_add(a.high, b.high, -product));
  error = multiply_add(a.low, b.low, multiply_add(a.low, b.high, error));
  if (low) error = multiply_add(*low, other.high, error);
  if (other.low) error = multiply_add(high, *other.low, error);
  return {product, error};
}

}  // namespace treadle::signal
