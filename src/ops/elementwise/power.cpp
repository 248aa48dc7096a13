#include <cmath>

#include "base/lists.hpp"
#include "ops/elementwise/ufunc.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/operators_of_python.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle {
namespace ops {
namespace {

// Repeated products lose about an ULP each, and a negative power may overflow on its way to a subnormal.
constexpr int lowest_unrolled = -2;
constexpr int highest_unrolled = 8;

/// An infinite base has an infinite logarithm, whose product with the power would be NaN.
Complex<> complex_power(Pair x, Pair y) {
  const Value<bool> vanishes = (isinf(x.real) || isinf(x.imag)) && y.real < 0 && isfinite(y.imag);
  return select(vanishes, 0, pow(x, y));
}

Ufunc whole_power(int power) {
  return {"power", Takes::All, rounding_once([power](Real x) { return lang::unrolled_power(x, power); }),
          on_complex([power](Pair z) { return pow(z, power); })};
}

/// The function that raises to a known power, if that has one of its own.
const Ufunc* special_power(double power, bool is_weak) {
  static const std::vector<Ufunc> whole = make_list(highest_unrolled - lowest_unrolled + 1, [](unsigned k) {
    return whole_power(static_cast<int>(k) + lowest_unrolled);
  });
  static const Ufunc root(
      "power", Takes::All, [](Real x) { return sqrt(x); }, on_complex([](Pair z) { return sqrt(z); }));
  static const Ufunc inverse_root(
      "power", Takes::All, [](Real x) { return select(isinf(x), 0, rsqrt(select(x == 0, abs(x), x))); },
      on_complex([](Pair z) { return 1 / sqrt(z); }));
  // As in NumPy, x ** 0.5 is sqrt(x), which differs from C's pow at -0 and -infinity.
  if (power == 0.5) return is_weak ? &root : nullptr;
  if (power == -0.5) return &inverse_root;
  const bool unrolls = power >= lowest_unrolled && power <= highest_unrolled && power == std::trunc(power);
  return unrolls ? &whole[static_cast<int>(power) - lowest_unrolled] : nullptr;
}

}  // namespace
}  // namespace ops

Array pow(const Array& a, const Array& b) {
  static const ops::Ufunc general(
      "power", ops::Takes::BoolsAsInt8,
      [](ops::Real x, ops::Real y) { return is_float(x.type()) ? pow(x, y) : lang::integer_power(x, y); },
      ops::on_complex(&ops::complex_power));
  const bool may_specialise = b.ndim() == 0 && !b.dtype().is_complex && (b.is_weak() || b.place() == a.place());
  const std::optional<HostNumber> known = may_specialise ? b.known_number() : std::nullopt;
  if (!known) return general(a, b);

  const std::array<Array, 2> operands = {a, b};
  const ItemType type = general.type_for(operands);
  const double power = known->real.as_double();
  if (power < 0 && is_signed(type.part))
    throw ArgumentError("power: integers to negative integer powers are not allowed");
  const ops::Ufunc* special = ops::overflows(b, type) ? nullptr : ops::special_power(power, b.is_weak());
  return special != nullptr ? (*special)(ops::converted("power", a, type)) : general(a, b);
}

}  // namespace treadle
