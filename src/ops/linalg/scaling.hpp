// Keeps intermediate results in range by scaling with powers of two, which is exact. All of it takes f32, f64 and
// complex numbers. Exponents are int32.
#pragma once

#include "treadle/ops/axes.hpp"

namespace treadle::linalg {

/// fraction * 2^exponent, which may lie far outside the range of the fraction's type.
struct Scaled {
  Array fraction;
  Array exponent;

  /// Rounded to that type.
  Array value() const;
  /// The same number with a fraction near 1.
  Scaled normalized() const;
};

/// The exponent of the largest finite item along the axes, which are kept. It is never below that of the least normal
/// number, nor above its negative.
Array greatest_exponent(const Array& x, const Axes& axes);
/// x / 2^exponent, for an exponent within those bounds.
Array scaled_down(const Array& x, const Array& exponent);
/// `x` with the greatest_exponent() along the axes taken out.
Scaled near_one(const Array& x, const Axes& axes);

// These read their operands once, and neither overflow nor underflow.

/// sum(a * b). `b` has the type of `a`, or that of its parts.
Scaled sum_of_products(const Array& a, const Array& b, const Axes& axes, bool keepdims);
/// sum(x)
Scaled sum_of_items(const Array& x, const Axes& axes, bool keepdims);
/// sum(abs(x)^2), with an even exponent.
Scaled sum_of_squares(const Array& x, const Axes& axes, bool keepdims);
/// prod(x, -1)
Scaled product_of_rows(const Array& x);

/// Factors whose product is that of the given ones over 2^exponent.
struct BalancedFactors {
  std::vector<Array> factors;
  Array exponent;
};
/// Brings the items of each array near 1, so that they can be multiplied in any order. If they span too many magnitudes
/// for that, they stay as they are.
BalancedFactors balance_factors(const std::vector<Array>& factors);
/// Gives a product of those its true size.
Array unbalance_product(const Array& product, const Array& exponent);

}  // namespace treadle::linalg
