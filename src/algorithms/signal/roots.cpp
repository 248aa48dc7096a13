#include "algorithms/signal/roots.hpp"

#include <numbers>

#include "base/lists.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::signal {
namespace {

/// The sum over k of (-square)^k / (first + 2k)!, for powers up to `last`.
Value<> alternating_series(const Value<>& square, unsigned first, unsigned last) {
  const auto coefficient = [](unsigned power) {
    double factorial = 1;
    for (unsigned k = 2; k <= power; ++k) factorial *= k;
    return (power / 2 % 2 == 0 ? 1 : -1) / factorial;
  };
  Value<> sum = cast(coefficient(last), square.type());
  for (unsigned power = last; power > first; power -= 2) sum = multiply_add(sum, square, coefficient(power - 2));
  return sum;
}

std::vector<Scalar> circle_numbers(std::uint64_t arcs, DType type) {
  return {static_cast<std::uint32_t>(arcs), static_cast<float>(4 / static_cast<double>(arcs)),
          float_scalar(std::numbers::pi / 2 / static_cast<double>(arcs), type)};
}

}  // namespace

Scalar float_scalar(double number, DType type) {
  return type == DType::F32 ? Scalar(static_cast<float>(number)) : Scalar(number);
}

Value<> float_param(double number, DType type) { return Param(float_scalar(number, type)).get(); }

Circle::Circle(const Tuple& numbers)
    : arcs_(numbers[0]), quarters_per_step_(numbers[1]), radians_per_quarter_step_(numbers[2]) {}

Circle Circle::fixed(std::uint64_t arcs, DType type) { return Circle(constants(circle_numbers(arcs, type))); }

GivenCircle::GivenCircle(std::uint64_t arcs, DType type)
    : numbers_(map_list(circle_numbers(arcs, type), [](Scalar number) { return Param(number); })) {}

Complex<> GivenCircle::root(const Value<>& step) const {
  return Circle(map_list(numbers_, [](const Param& number) { return number.get(); })).root(step);
}

// The nearest quarter turn is taken off in integers, so the angle that is left is small and has one rounding.
Complex<> Circle::root(const Value<>& step) const {
  const lang::RelaxedScope relaxed;
  const DType type = radians_per_quarter_step_.type();
  const Value<> steps = cast<std::uint32_t>(step);
  const Value<> rounded = multiply_add(cast<float>(cast<std::int32_t>(steps)), quarters_per_step_, 0x1p23);
  const Value<> quarters = bitcast<std::uint32_t>(rounded) & 7;
  const Value<> angle = cast(cast<std::int32_t>(steps * 4 - quarters * arcs_), type) * radians_per_quarter_step_;
  const Value<> square = angle * angle;
  const unsigned last = type == DType::F32 ? 9 : 17;
  const Value<> sine = multiply_add(angle * square, alternating_series(square, 3, last), angle);
  const Value<> cosine = alternating_series(square, 0, last + 1);
  const Value<bool> is_odd = (quarters & 1) != 0;
  const Value<> real = select(is_odd, sine, cosine);
  const Value<> imag = select(is_odd, cosine, sine);
  return {select(((quarters + 1) & 2) != 0, -real, real), select((quarters & 2) != 0, imag, -imag)};
}

Complex<> times(const Complex<>& a, const Complex<>& b) {
  const lang::RelaxedScope relaxed;
  return {multiply_add(a.real, b.real, -(a.imag * b.imag)), multiply_add(a.real, b.imag, a.imag * b.real)};
}

}  // namespace treadle::signal
