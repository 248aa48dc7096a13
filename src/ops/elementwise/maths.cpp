#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "lang/math/shortcuts.hpp"
#include "ops/elementwise/complex_maths.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle {
namespace ops {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// Equal infinities have no distance.
Value<> negative_gap(Real a, Real b) { return select(a == b, 0, -abs(a - b)); }

/// The larger operand plus `gain` of the other's distance below it.
template <class Gain>
Callable log_of_sum(Gain gain) {
  return rounding_once([gain](Real a, Real b) { return maximum(a, b) + gain(negative_gap(a, b)); });
}

Value<> step_at_zero(Real x, Real at_zero) {
  return select(x == 0, at_zero, select(isnan(x), x, cast(x > 0, x.type())));
}

// Each of these four takes a number, and then the factors of a power of ten.

Value<> times_factors(Value<> x, const Tuple& operands) {
  for (std::size_t k = 1; k < operands.size(); ++k) x = opaque(x * operands[k]);
  return x;
}

Value<> over_factors(Value<> x, const Tuple& operands) {
  for (std::size_t k = operands.size(); --k > 0;) x = opaque(lang::shared_quotient(x, operands[k]));
  return x;
}

Value<> round_to_fraction(const Tuple& operands) {
  const Value<> scaled = times_factors(operands[0], operands);
  return select(isfinite(scaled), over_factors(rint(scaled), operands), operands[0]);
}

Value<> round_to_multiple(const Tuple& operands) {
  const Value<> whole = rint(over_factors(operands[0], operands));
  // A unit below the number's last digit changes nothing, and scaling back could overflow.
  const double unchanged_from = whole.type() == DType::F64 ? 0x1p53 : 0x1p24;
  return select(abs(whole) < unchanged_from, times_factors(whole, operands), operands[0]);
}

Array round_integers(const Array& x, std::int64_t digits) {
  static const Formula to_multiple("round", [](Real number, Real unit) {
    const Value<> size = cast(is_signed(number.type()) ? abs(number) : number, bits_type(number.type()));
    const Value<> whole = cast(size, DType::U64) / unit;
    const Value<> rest = cast(size, DType::U64) % unit;
    const Value<bool> rises = rest > unit / 2 || (rest == unit / 2 && (whole & 1) == 1);
    const Value<> rounded = cast((whole + cast(rises, DType::U64)) * unit, number.type());
    return select(number < 0, 0 - rounded, rounded);
  });
  if (digits > 19) return x & false;
  std::uint64_t unit = 1;
  for (std::int64_t k = 0; k < digits; ++k) unit *= 10;
  return to_multiple(x, number_as(unit, uint64));
}

}  // namespace
}  // namespace ops

using ops::on_complex;
using ops::Pair;
using ops::Real;

#define TREADLE_FLOAT_FUNCTION(name, of_z) \
  TREADLE_UNARY_UFUNC(name, Floats, [](Real x) { return name(x); }, on_complex([](Pair z) { return of_z; }))
TREADLE_FLOAT_FUNCTION(sqrt, sqrt(z))
TREADLE_FLOAT_FUNCTION(exp, ops::complex_exp(z))
TREADLE_FLOAT_FUNCTION(exp2, exp(std::numbers::ln2* z))
TREADLE_FLOAT_FUNCTION(expm1, ops::complex_expm1(z))
TREADLE_FLOAT_FUNCTION(log, log(z))
TREADLE_FLOAT_FUNCTION(log2, std::numbers::log2e* log(z))
TREADLE_FLOAT_FUNCTION(log10, std::numbers::log10e* log(z))
TREADLE_FLOAT_FUNCTION(log1p, ops::complex_log1p(z))
TREADLE_FLOAT_FUNCTION(sin, ops::complex_sin(z))
TREADLE_FLOAT_FUNCTION(cos, ops::complex_cos(z))
TREADLE_FLOAT_FUNCTION(tan, ops::complex_tan(z))
TREADLE_FLOAT_FUNCTION(asin, ops::complex_asin(z))
TREADLE_FLOAT_FUNCTION(acos, ops::complex_acos(z))
TREADLE_FLOAT_FUNCTION(atan, ops::complex_atan(z))
TREADLE_FLOAT_FUNCTION(sinh, ops::complex_sinh(z))
TREADLE_FLOAT_FUNCTION(cosh, ops::complex_cosh(z))
TREADLE_FLOAT_FUNCTION(tanh, ops::complex_tanh(z))
TREADLE_FLOAT_FUNCTION(asinh, ops::complex_asinh(z))
TREADLE_FLOAT_FUNCTION(acosh, ops::complex_acosh(z))
TREADLE_FLOAT_FUNCTION(atanh, ops::complex_atanh(z))
TREADLE_FLOAT_FUNCTION(rint, (Complex<>{rint(z.real), rint(z.imag)}))
#undef TREADLE_FLOAT_FUNCTION

TREADLE_UNARY_UFUNC(cbrt, Floats, [](Real x) { return cbrt(x); })
TREADLE_UNARY_UFUNC(deg2rad, Floats, ops::rounding_once([](Real x) { return x * ops::degree; }))
TREADLE_UNARY_UFUNC(rad2deg, Floats, ops::rounding_once([](Real x) { return x * (1 / ops::degree); }))
TREADLE_UNARY_UFUNC(floor, All, [](Real x) { return is_float(x.type()) ? floor(x) : x; })
TREADLE_UNARY_UFUNC(ceil, All, [](Real x) { return is_float(x.type()) ? ceil(x) : x; })
TREADLE_UNARY_UFUNC(trunc, All, [](Real x) { return is_float(x.type()) ? trunc(x) : x; })

TREADLE_BINARY_UFUNC(atan2, Floats, [](Real y, Real x) { return atan2(y, x); })
TREADLE_BINARY_UFUNC(hypot, Floats, [](Real x, Real y) { return hypot(x, y); })
TREADLE_BINARY_UFUNC(copysign, Floats, [](Real x, Real y) { return copysign(x, y); })
TREADLE_BINARY_UFUNC(nextafter, Floats, [](Real x, Real y) { return nextafter(x, y); })
TREADLE_BINARY_UFUNC(heaviside, Floats, &ops::step_at_zero)
TREADLE_BINARY_UFUNC(logaddexp, Floats, ops::log_of_sum([](Real gap) { return log1p(exp(gap)); }))
TREADLE_BINARY_UFUNC(logaddexp2, Floats,
                     ops::log_of_sum([](Real gap) { return log1p(exp2(gap)) * std::numbers::log2e; }))

Array ldexp(const Array& x, const Array& exponent) {
  static const ops::Ufunc fraction("ldexp", ops::Takes::Floats, [](Real value) { return value; });
  static const Formula scale("ldexp", [](Real value, Real power) { return ldexp(value, power); });
  if (ops::is_inexact(exponent.dtype())) {
    throw TypeError(concat("ldexp: the exponent must be an integer, not ", exponent.dtype().name()));
  }
  const Array base = x.is_weak() ? astype(x, fraction.type_for(std::array{x, exponent})) : x;
  return scale(fraction(base), exponent.dtype() == bool_ ? astype(exponent, int8) : exponent);
}

Array round(const Array& x, std::int64_t decimals) {
  // Past this every float is already whole, or rounds to 0.
  constexpr std::int64_t most_digits = 400;
  const ItemType type = x.dtype();
  if (ops::kind_of(type) == ops::Kind::Integer) {
    return decimals >= 0 ? detach(astype(x, type)) : ops::round_integers(x, -std::max(decimals, -most_digits));
  }
  if (decimals == 0) return rint(x);
  if (type.is_complex) return make_complex(round(real(x), decimals), round(imag(x), decimals));

  static const Formula to_fraction("round", ops::rounding_once(&ops::round_to_fraction));
  static const Formula to_multiple("round", ops::rounding_once(&ops::round_to_multiple));
  const ItemType floating = ops::float_holding(type);
  const ItemType working = ops::working_type(floating);
  // A power of ten that the type does not hold is two factors.
  const std::int64_t most_in_factor = working == float64 ? 308 : 38;
  std::vector<Array> operands = {astype(x, floating)};
  for (auto left = std::abs(std::clamp(decimals, -most_digits, most_digits)); left > 0 && operands.size() < 3;
       left -= most_in_factor) {
    operands.push_back(ops::number_as(std::pow(10.0, std::min(left, most_in_factor)), working));
  }
  return (decimals > 0 ? to_fraction : to_multiple)(operands);
}

}  // namespace treadle
