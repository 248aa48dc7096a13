#include "treadle/lang/operators_of_python.hpp"

#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::lang {
namespace {

Value<> truncated_remainder(const Value<>& a, const Value<>& b) { return is_float(a.type()) ? fmod(a, b) : a % b; }

/// Whether a truncated quotient is above the floored one.
Value<bool> was_rounded_up(const Value<>& rest, const Value<>& divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

}  // namespace

Value<> floored_remainder(const Value<>& a, const Value<>& b) {
  const Value<> rest = truncated_remainder(a, b);
  if (is_unsigned(a.type())) return rest;
  const Value<> floored = select(was_rounded_up(rest, b), rest + b, rest);
  return is_float(a.type()) ? copysign(floored, b) : floored;
}

Value<> floored_quotient(const Value<>& a, const Value<>& b) {
  if (is_unsigned(a.type())) return a / b;
  const Value<> rest = truncated_remainder(a, b);
  const Value<> excess = cast(was_rounded_up(rest, b), a.type());
  if (is_signed(a.type())) return a / b - excess;
  // floor(a / b) would be wrong where the division rounds up to a whole number, as 1 / 0.1 does.
  const Value<> whole = rint(opaque(opaque(a - rest) / b) - excess);
  return select(b == 0, a / b, select(whole == 0, copysign(0, a / b), whole));
}

Value<> integer_power(const Value<>& base, const Value<>& exponent) {
  if (is_signed(exponent.type())) check(exponent >= 0, "power: integers to negative integer powers are not allowed");
  Var<> result(cast(1, base.type()));
  Var<> factor(base);
  Var<> rest(exponent);
  while_([&] { return rest > 0; },
         [&] {
           result = select((rest & 1) != 0, result * factor, result);
           factor *= factor;
           rest >>= 1;
         });
  return result.get();
}

Value<> unrolled_power(const Value<>& x, int power) {
  if (power == 0) return cast(1, x.type());
  if (power < 0) return unrolled_power(1 / x, -power);
  if (power == 1) return x;
  const Value<> half = unrolled_power(x, power / 2);
  return power % 2 == 0 ? half * half : half * half * x;
}

}  // namespace treadle::lang
