#include "array/record/reference.hpp"
#include "base/text.hpp"
#include "lang/math/shortcuts.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/lang/operators_of_python.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle {
namespace ops {
namespace {

bool is_flag(Real x) { return x.type() == DType::Bool; }

Value<> real_abs(Real x) { return is_flag(x) || is_unsigned(x.type()) ? x : abs(x); }

Value<> real_sign(Real x) {
  const Value<> above = cast(x > 0, x.type());
  if (is_unsigned(x.type())) return above;
  return select(isnan(x), x, above - cast(x < 0, x.type()));
}

Complex<> complex_sign(Pair z) {
  const auto direction = [](Real part) { return copysign(cast(isinf(part), part.type()), part); };
  const Complex<> endless =
      select(isinf(z.real) && isinf(z.imag), z - z, Complex<>{direction(z.real), direction(z.imag)});
  // The size of the largest numbers overflows, and that of their halves does not.
  const Complex<> scaled = select(isinf(abs(z)), z * 0.5, z);
  return select(isinf(z.real) || isinf(z.imag), endless, select(z == 0, 0, scaled / abs(scaled)));
}

Value<> count_bits(Real x) { return cast(popcount(real_abs(x)), DType::U8); }

Value<bool> is_short_shift(Real count) { return cast(count, bits_type(count.type())) < bits_of(count.type()); }

Value<> shift_left(Real x, Real count) { return select(is_short_shift(count), x << count, 0); }

Value<> shift_right(Real x, Real count) {
  if (is_unsigned(x.type())) return select(is_short_shift(count), x >> count, 0);
  return x >> select(is_short_shift(count), count, bits_of(x.type()) - 1);
}

/// In the order in which NumPy's "same_kind" casting may go.
int casting_rank(ItemType type) { return 2 * static_cast<int>(kind_of(type)) + (is_signed(type.part) ? 1 : 0); }

}  // namespace
}  // namespace ops

using ops::on_complex;
using ops::Pair;
using ops::Real;

TREADLE_UNARY_UFUNC(
    negative, Numbers, [](Real x) { return is_unsigned(x.type()) ? 0 - x : -x; }, on_complex([](Pair z) { return -z; }))
TREADLE_UNARY_UFUNC(positive, Numbers, [](Real x) { return x; }, on_complex([](Pair z) { return z; }))
TREADLE_UNARY_UFUNC(abs, All, &ops::real_abs, on_complex([](Pair z) { return abs(z); }))
TREADLE_UNARY_UFUNC(fabs, Floats, &ops::real_abs)
TREADLE_UNARY_UFUNC(sign, Numbers, &ops::real_sign, on_complex(&ops::complex_sign))
TREADLE_UNARY_UFUNC(square, BoolsAsInt8, [](Real x) { return x * x; }, on_complex([](Pair z) { return z * z; }))
TREADLE_UNARY_UFUNC(reciprocal, BoolsAsInt8, [](Real x) { return 1 / x; }, on_complex([](Pair z) { return 1 / z; }))

TREADLE_BINARY_UFUNC(
    add, All, [](Real a, Real b) { return ops::is_flag(a) ? a | b : a + b; },
    on_complex([](Pair a, Pair b) { return a + b; }))
TREADLE_BINARY_UFUNC(
    subtract, Numbers, [](Real a, Real b) { return a - b; }, on_complex([](Pair a, Pair b) { return a - b; }))
TREADLE_BINARY_UFUNC(
    multiply, All, [](Real a, Real b) { return ops::is_flag(a) ? a & b : a * b; },
    on_complex([](Pair a, Pair b) { return a * b; }))
TREADLE_BINARY_UFUNC(divide, DefaultFloats, &lang::shared_quotient, on_complex([](Pair a, Pair b) { return a / b; }))
TREADLE_BINARY_UFUNC(floor_divide, BoolsAsInt8, ops::rounding_once(&lang::floored_quotient))
TREADLE_BINARY_UFUNC(remainder, BoolsAsInt8, ops::rounding_once(&lang::floored_remainder))
TREADLE_BINARY_UFUNC(fmod, BoolsAsInt8, [](Real a, Real b) { return is_float(a.type()) ? fmod(a, b) : a % b; })
TREADLE_BINARY_UFUNC(gcd, OnlyIntegers, [](Real a, Real b) { return gcd(a, b); })
TREADLE_BINARY_UFUNC(lcm, OnlyIntegers, [](Real a, Real b) { return lcm(a, b); })

TREADLE_UNARY_UFUNC(real, All, [](Real x) { return x; }, on_complex([](Pair z) { return z.real; }))
TREADLE_UNARY_UFUNC(imag, All, [](Real x) { return cast(0, x.type()); }, on_complex([](Pair z) { return z.imag; }))
TREADLE_UNARY_UFUNC(conj, BoolsAsInt8, [](Real x) { return x; }, on_complex([](Pair z) { return conj(z); }))

TREADLE_UNARY_UFUNC(bitwise_invert, Bits, [](Real x) { return ~x; })
TREADLE_UNARY_UFUNC(bitwise_count, Integers, &ops::count_bits)
TREADLE_BINARY_UFUNC(bitwise_and, Bits, [](Real a, Real b) { return a & b; })
TREADLE_BINARY_UFUNC(bitwise_or, Bits, [](Real a, Real b) { return a | b; })
TREADLE_BINARY_UFUNC(bitwise_xor, Bits, [](Real a, Real b) { return a ^ b; })
TREADLE_BINARY_UFUNC(bitwise_left_shift, Integers, &ops::shift_left)
TREADLE_BINARY_UFUNC(bitwise_right_shift, Integers, &ops::shift_right)

Array angle(const Array& x) { return x.dtype().is_complex ? atan2(imag(x), real(x)) : atan2(0, x); }

Array make_complex(const Array& real, const Array& imag) {
  static const ops::Ufunc ufunc("make_complex", ops::Takes::Floats, [](Real x, Real y) {
    const DType part = ops::working_part(x.type());
    return Tuple{cast(x, part), cast(y, part)};
  });
  return ufunc(real, imag);
}

Array& assign_result(std::string_view caller, Array& target, const Array& result) {
  if (ops::casting_rank(result.dtype()) > ops::casting_rank(target.dtype())) {
    throw TypeError(concat(caller, ": cannot cast the ", result.dtype().name(), " result to the ",
                           target.dtype().name(), " array that it is assigned to"));
  }
  const bool shares_count = target.is_counted() && result.is_counted();
  if (!shares_count && result.shape() != target.shape()) {
    throw ArgumentError(concat(caller, ": a result of shape ", shape_text(result.shape()),
                               " cannot be assigned to an array of shape ", shape_text(target.shape())));
  }
  return target = astype(result, target.dtype());
}

ArrayRef assign_result(std::string_view caller, const ArrayRef& target, const Array& result) {
  target.require_writable(caller);
  if (!result.is_counted() && result.dtype() == target.dtype() && result.shape() == target.view().layout.shape) {
    return target.assign(result), target;
  }
  Array value = target;
  target.assign(assign_result(caller, value, result));
  return target;
}

}  // namespace treadle
