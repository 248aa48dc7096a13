// Roots of unity, computed where they are used. A table would cost a binding, and more time than this does.
#pragma once

#include "treadle/lang/arguments.hpp"
#include "treadle/lang/complex.hpp"

namespace treadle::signal {

/// The circle cut into at most 2^28 equal arcs.
class Circle {
 public:
  /// The number of arcs is compiled in.
  static Circle fixed(std::uint64_t arcs, DType type);

  /// exp(-2 pi i step / arcs), within about one ULP, for a step from 0 to `arcs`.
  Complex<> root(const Value<>& step) const;

 private:
  friend class GivenCircle;
  explicit Circle(const Tuple& numbers);

  Value<> arcs_;
  Value<> quarters_per_step_;
  Value<> radians_per_quarter_step_;
};

/// A Circle whose number of arcs is an argument of traced code.
class GivenCircle {
 public:
  GivenCircle(std::uint64_t arcs, DType type);

  Complex<> root(const Value<>& step) const;
  template <class Call>
  void add_to(Call& call) const {
    call.with(numbers_);
  }

 private:
  std::vector<Param> numbers_;
};

/// A host number as f32 or f64.
Scalar float_scalar(double number, DType type);
/// The same as an argument of the code being traced.
Value<> float_param(double number, DType type);

/// The product in four operations, with no care for infinities.
Complex<> times(const Complex<>& a, const Complex<>& b);

}  // namespace treadle::signal
