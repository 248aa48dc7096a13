#pragma once

namespace treadle::lang {

template <class Number>
struct SumAndError {
  Number sum;
  Number error;
};

/// Knuth's TwoSum: the rounded `a + b`, and exactly what that rounding lost. It serves floats on the host and in
/// kernels, where it must not be relaxed().
template <class Number>
SumAndError<Number> two_sum(const Number& a, const Number& b) {
  const Number sum = a + b;
  const Number from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

}  // namespace treadle::lang
