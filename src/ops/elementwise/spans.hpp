// Differences of floats and points between them, without overflow where they are more than the largest float apart.
#pragma once

#include "ops/elementwise/ufunc.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ops {

/// The way from one f32 or f64 to another, scaled by a power of two so that its length is finite, and far enough from
/// the subnormals to be divided. The scale is 1 unless it must be, so ordinary results keep their bits.
class Span {
 public:
  Span(Real first, Real last);

  Real start() const { return start_; }
  Real end() const { return end_; }
  Value<> length() const { return opaque(end_ - start_); }
  /// A point that was computed from those three, at the scale of the operands.
  Value<> unscaled(Real point) const { return opaque(point) * inverse_scale_; }

 private:
  Value<> start_;
  Value<> end_;
  Value<> inverse_scale_;
};

/// The differences of two arrays, as factors and divisors. One that would overflow is held as its half.
class Difference {
 public:
  /// `to - from` in an inexact type. Integers are subtracted before they are converted, and do not wrap.
  Difference(const Array& from, const Array& to, ItemType type);
  /// Of each item along an axis from the next.
  static Difference of_neighbors(const Array& x, std::size_t axis, ItemType type);

  /// Infinite where it overflows.
  const Array& value() const { return value_; }
  Array times(const Array& factor) const { return doubled(multiply(held_, factor)); }
  Array over(const Array& divisor) const { return doubled(divide(held_, divisor)); }
  Array divide_into(const Array& dividend) const;

 private:
  Array doubled(const Array& x) const;

  Array value_;
  Array held_;
  std::optional<Array> is_whole_;  ///< Absent if all are.
};

/// (a + b) / 2, for arrays of one type, which is inexact and has at least 32 bits a part.
Array midpoint(const Array& a, const Array& b);

}  // namespace treadle::ops
