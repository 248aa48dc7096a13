#include "ops/linalg/scaling.hpp"

#include <cmath>

#include "algorithms/linalg/items.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/math/support.hpp"
#include "ops/reducing/reduction.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::linalg {
namespace {

using Exponent = Value<std::int32_t>;

/// 2 to this power and its reciprocal are both normal numbers.
int exponent_bound(DType type) { return lang::FloatFormat(type).bias - 1; }

/// Of the larger part, within exponent_bound(). It is `otherwise` for 0, infinity and NaN.
Exponent exponent_of_item(const Item& item, int otherwise) {
  const lang::FloatFormat format(item[0].type());
  const Value<> size = maximum(format.magnitude_bits(item.front()), format.magnitude_bits(item.back()));
  const int bound = exponent_bound(format.type);
  const Exponent bounded = minimum(maximum(format.exponent_field(size) - format.bias, -bound), bound);
  return select(size != 0 && size < format.infinity, bounded, otherwise);
}

Item item_scaled_down(const Item& item, const Exponent& exponent) {
  const lang::FloatFormat format(item[0].type());
  return item_times(item, format.power_of_two(format.bias - exponent));
}

Item item_ldexp(const Item& item, const Operand& exponent) {
  return map_list(item, [&](const Value<>& part) { return ldexp(part, exponent); });
}

/// `b` is real, or both are complex.
Item item_product(const Item& a, const Item& b) {
  if (b.size() == 1) return map_list(a, [&](const Value<>& part) { return multiply_add(part, b[0], 0); });
  return map_list(plus_product(zero_item(a[0].type(), a.size()), a, b),
                  [](const Value<>& part) { return opaque(part); });
}

Tuple all_but_last(const Tuple& values) { return sublist(values, 0, values.size() - 1); }

// Blue's method, as in LAPACK's nrm2: each product goes to one of three sums by its size. The factors of a large or a
// small one are scaled first, so every sum stays in range, and ordinary data meets only the middle one.
enum class Band : std::uint8_t { Small, Middle, Large };

/// Exponents, chosen so that any product of two floats, subnormal ones too, is normal once it is scaled, and so that
/// 2^33 of the largest can be added.
struct Bands {
  int small_below;   ///< Of a product.
  int small_factor;  ///< No factor of a small product is above this, unless the other is 0.
  int up;            ///< What each of those factors is multiplied by.
  int large_above;
  int down;
  int middle_below;  ///< A middle sum under this is lifted to join the small one, and not the reverse.

  static Bands of(DType type) {
    return type == DType::F32 ? Bands{-110, 39, 86, 94, -82, -60} : Bands{-616, 458, 563, 960, -540, -400};
  }
};

/// The product if it belongs to the band, or else 0.
Item term_in(Band band, const Item& a, const Item& b, Item (*multiply)(const Item&, const Item&)) {
  const DType type = a[0].type();
  const Bands bands = Bands::of(type);
  const auto power = [&](int exponent) { return cast(std::ldexp(1.0, exponent), type); };
  const Value<> size = magnitude(a) * magnitude(b);
  const Value<bool> is_large = size > power(bands.large_above);
  const Value<bool> is_small = size < power(bands.small_below) && magnitude(a) < power(bands.small_factor) &&
                               magnitude(b) < power(bands.small_factor);
  const Value<> scale = select(is_large, power(bands.down), select(is_small, power(bands.up), power(0)));
  const Item term = multiply(item_times(a, scale), item_times(b, scale));
  const std::array<Value<bool>, 3> belongs = {is_small, !(is_small || is_large), is_large};
  return select(belongs.at(static_cast<std::size_t>(band)), term, zero_item(type, term.size()));
}

/// The three sums as one: its parts, and then its exponent.
Tuple joined_bands(const Tuple& sums) {
  const std::size_t parts = sums.size() / 3;
  const Item small = sublist(sums, 0, parts);
  const Item middle = sublist(sums, parts, parts);
  const Item large = sublist(sums, 2 * parts, parts);
  const Bands bands = Bands::of(sums[0].type());
  const auto power = [&](int exponent) { return cast(std::ldexp(1.0, exponent), sums[0].type()); };
  // Twice a band's exponent is out of range, so it is applied in two steps.
  const auto moved = [](const Item& sum, const Value<>& factor) { return item_times(item_times(sum, factor), factor); };
  const Value<bool> is_large = !(magnitude(large) == 0);
  const Value<bool> is_small = magnitude(middle) < power(bands.middle_below);
  // The factor is chosen, and not the result, since ordinary data would underflow in the choices that are thrown away,
  // and that stalls a CPU.
  const Value<> factor = select(is_large, power(bands.down), select(is_small, power(bands.up), power(0)));
  const Item outer = select(is_large, large, select(is_small, small, moved(small, power(-bands.up))));
  const Exponent exponent = select(is_large, Exponent(-2 * bands.down), select(is_small, Exponent(-2 * bands.up), 0));
  return joined(item_sum(moved(middle, factor), outer), {exponent});
}

/// A sum of terms, each of which is a product that `term` makes of its operands' parts.
class BandedSum {
 public:
  BandedSum(const char* name, Item (*term)(Band, const Tuple&))
      : name_(name), terms_(map_list(std::array{Band::Small, Band::Middle, Band::Large}, [&](Band band) {
          return Formula(name, [band, term](const Tuple& parts) { return term(band, parts); });
        })) {}

  Scaled operator()(const std::vector<Array>& operands, const Axes& axes, bool keepdims) const {
    static const Formula fraction("fraction", [](const Tuple& sums) { return all_but_last(joined_bands(sums)); });
    static const Formula exponent("exponent", [](const Tuple& sums) { return joined_bands(sums).back(); });
    const std::vector<Array> terms = map_list(terms_, [&](const Formula& term) { return term(operands); });
    const std::vector<Array> sums = ops::Reduction(name_, terms[0], axes, keepdims)(terms, Monoid::sum());
    return {fraction(sums), exponent(sums)};
  }

 private:
  const char* name_;
  std::vector<Formula> terms_;
};

/// 0 for 0, infinity and NaN.
Array exponents_of(const Array& x) {
  static const Formula exponent("exponent", [](const Tuple& parts) { return exponent_of_item(parts, 0); });
  return exponent(x);
}

/// The same for a maximum to be taken, which those three must not win.
template <int Sign>
Array competing_exponents(const Array& x) {
  static const Formula exponent("exponent", [](const Tuple& parts) {
    return Sign * exponent_of_item(parts, -Sign * exponent_bound(parts[0].type()));
  });
  return exponent(x);
}

Array require_scalable(std::string_view caller, const Array& x) {
  if (x.dtype().part == DType::F32 || x.dtype().part == DType::F64) return x;
  throw TypeError(concat(caller, ": takes f32, f64 or complex numbers, not ", x.dtype().name()));
}

}  // namespace

Array Scaled::value() const {
  static const Formula scale("ldexp", [](const Tuple& parts) { return item_ldexp(all_but_last(parts), parts.back()); });
  return scale(fraction, exponent);
}

Scaled Scaled::normalized() const {
  const Array own = exponents_of(fraction);
  return {scaled_down(fraction, own), exponent + own};
}

Array greatest_exponent(const Array& x, const Axes& axes) {
  const Array greatest = ops::Reduction("exponent", x, axes, true)({competing_exponents<1>(x)}, Monoid::maximum())[0];
  return maximum(greatest, -exponent_bound(x.dtype().part));
}

Array scaled_down(const Array& x, const Array& exponent) {
  static const Formula scale("scale",
                             [](const Tuple& parts) { return item_scaled_down(all_but_last(parts), parts.back()); });
  return scale(x, exponent);
}

Scaled near_one(const Array& x, const Axes& axes) {
  const Array exponent = greatest_exponent(x, axes);
  return {scaled_down(x, exponent), exponent};
}

Scaled sum_of_products(const Array& a, const Array& b, const Axes& axes, bool keepdims) {
  static const BandedSum sum("sum_of_products", [](Band band, const Tuple& parts) {
    const std::size_t first = parts.size() == 2 ? 1 : 2;
    return term_in(band, sublist(parts, 0, first), sublist(parts, first), item_product);
  });
  return sum({a, b}, axes, keepdims);
}

Scaled sum_of_items(const Array& x, const Axes& axes, bool keepdims) {
  static const BandedSum sum("sum", [](Band band, const Tuple& parts) {
    return term_in(band, parts, {cast(1, parts[0].type())}, item_product);
  });
  return sum({x}, axes, keepdims);
}

Scaled sum_of_squares(const Array& x, const Axes& axes, bool keepdims) {
  static const BandedSum sum("norm", [](Band band, const Tuple& parts) {
    return term_in(band, parts, parts, [](const Item& z, const Item& /*same*/) -> Item {
      return {multiply_add(z[0], z[0], z.size() == 1 ? cast(0, z[0].type()) : z[1] * z[1])};
    });
  });
  return sum({x}, axes, keepdims);
}

Scaled product_of_rows(const Array& x) {
  const auto combine = [](const Tuple& both) {
    const Tuple a = sublist(both, 0, both.size() / 2);
    const Tuple b = sublist(both, both.size() / 2);
    const Item product = item_product(all_but_last(a), all_but_last(b));
    const Exponent own = exponent_of_item(product, 0);
    return joined(item_scaled_down(product, own), {a.back() + b.back() + own});
  };
  const Monoid op = x.dtype().is_complex ? Monoid({1, 0, 0}, combine) : Monoid({1, 0}, combine);
  const Array own = exponents_of(x);
  const std::vector<Array> total = ops::Reduction("prod", x, -1, false)({scaled_down(x, own), own}, op.commutative());
  return {total[0], total[1]};
}

BalancedFactors balance_factors(const std::vector<Array>& factors) {
  if (factors.empty()) throw ArgumentError("balance_factors: at least one array is needed");
  const int bound = exponent_bound(require_scalable("balance_factors", factors[0]).dtype().part);
  // What is left of the range takes the growth of sums.
  const int widest_span = 2 * (bound - 40);
  Array span = astype(0, int32);
  const std::vector<Array> centres = map_list(factors, [&](const Array& x) {
    if (x.dtype() != factors[0].dtype()) throw TypeError("balance_factors: the arrays have different types");
    const std::vector<Array> ends = ops::Reduction("exponent", x, {}, false)(
        {competing_exponents<1>(x), competing_exponents<-1>(x)}, Monoid::maximum());
    const Array greatest = maximum(ends[0], -bound);
    const Array least = -maximum(ends[1], -bound);
    span = span + maximum(greatest - least, 0);
    return (greatest + least) >> 1;
  });
  BalancedFactors balanced = {{}, astype(0, int32)};
  for (std::size_t k = 0; k < factors.size(); ++k) {
    const Array exponent = where(span <= widest_span, centres[k], 0);
    balanced.factors.push_back(scaled_down(factors[k], exponent));
    balanced.exponent = balanced.exponent + exponent;
  }
  return balanced;
}

Array unbalance_product(const Array& product, const Array& exponent) {
  return Scaled{require_scalable("unbalance_product", product), astype(exponent, int32)}.value();
}

}  // namespace treadle::linalg
