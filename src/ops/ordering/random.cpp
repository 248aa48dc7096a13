#include "treadle/ops/random.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "ops/elementwise/spans.hpp"
#include "ops/ordering/draws.hpp"
#include "ops/ordering/sorted.hpp"
#include "treadle/algorithms/random/philox.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/cumulative.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/primitives.hpp"
#include "treadle/ops/promotion.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/sorting.hpp"

namespace treadle::random {
namespace {

using Given = const Value<>&;
using Draw = Value<> (*)(const Value<std::uint32_t>&, const Value<std::uint64_t>&, DType);

/// Steele, Lea and Flood's mixing function, so that near seeds give unrelated streams.
std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

/// A formula for each float type, of a position, the key and the first counter.
class Distribution {
 public:
  Distribution(const char* name, Draw draw) : name_(name) {
    for (const DType type : {DType::F16, DType::BF16, DType::F32, DType::F64}) {
      formulas_.emplace_back(name, [=](Given position, Given key, Given first) {
        return draw(key, first + cast<std::uint64_t>(position), type);
      });
    }
  }

  const Formula& operator[](ItemType type) const {
    if (type.is_complex || !is_float(type.part) || is_float8(type.part))
      throw TypeError(concat(name_, ": gives real floats of 16 bits or more, not ", type.name()));
    return formulas_[static_cast<std::size_t>(type.part) - static_cast<std::size_t>(DType::F16)];
  }

 private:
  const char* name_;
  std::vector<Formula> formulas_;
};

Array checked_scale(std::string_view caller, const Array& scale, ItemType type) {
  static const Formula checked("scale", [](Given value) {
    check(!(value < 0), "a distribution's scale is negative");
    return value;
  });
  const Array converted = real_parameter(caller, scale, type);
  const auto known = converted.known_number();
  if (known && known->real.as_double() < 0) throw ArgumentError(concat(caller, ": the scale is negative"));
  return known ? converted : checked(converted);
}

Array checked_bound(const Array& bound, ItemType type) {
  static const Formula checked("bound", [](Given value) {
    check(isfinite(value), "uniform: a bound is not finite");
    return value;
  });
  const Array converted = real_parameter("uniform", bound, type);
  const auto known = converted.known_number();
  if (known && !std::isfinite(known->real.as_double())) {
    throw OverflowError(concat("uniform: the bounds must be finite numbers of ", type.name()));
  }
  return known ? converted : checked(converted);
}

// These two round at each step, so that every device gives the same bits.

/// The point a fraction `x` of the way from `low` to `high`, and never `high` itself unless the two are equal.
Value<> between_bounds(Given low, Given high, Given x) {
  const DType working = ops::working_part(x.type());
  const ops::Span span(cast(low, working), cast(high, working));
  const Value<> point = span.unscaled(span.start() + opaque(span.length() * cast(x, working)));
  const Value<> rounded = cast(point, x.type());
  if (working == x.type()) return select(rounded == high, nextafter(high, low), rounded);
  // With so few digits, rounding to the nearest would visibly favor the last float and slight the first.
  const Value<> error = cast(rounded, working) - point;
  return select(rounded == high || select(low < high, error > 0, error < 0), nextafter(rounded, low), rounded);
}

/// mean + scale * x, where the product alone may overflow.
Value<> shifted_and_scaled(Given mean, Given scale, Given x) {
  const Value<> draw = cast(x, scale.type());
  const Value<> product = opaque(scale * draw);
  const Value<> half = opaque(opaque(mean * 0.5) + opaque(opaque(scale * 0.5) * draw));
  return cast(select(isinf(product), half * 2, mean + product), x.type());
}

Array population(std::string_view caller, const Array& x, const Place& place) {
  if (x.ndim() != 0) return x;
  if (!is_integer(x.dtype().part)) throw ArgumentError(concat(caller, ": takes an integer or an array with an axis"));
  const auto count = astype(x, int64).item<std::int64_t>();
  if (count < 0) throw ArgumentError(concat(caller, ": the population of ", count, " is negative"));
  return arange(0, count, 1, int64, place);
}

/// The running sums, once the probabilities are known to be sound.
Array checked_sums(const Array& probabilities, std::int64_t count, std::int64_t least_positive) {
  if (probabilities.shape() != Shape{count}) {
    throw ArgumentError(
        concat("choice: probabilities of the shape ", shape_text(probabilities.shape()), " for ", count, " items"));
  }
  const Array p = astype(probabilities, probabilities.place().default_float());
  const bool coarse = p.dtype() != float64 || probabilities.dtype() != float64;
  if (!(all(p >= 0) & (abs(sum(p) - 1) < (coarse ? 4e-4 : 1.5e-8))).item<bool>()) {
    throw ArgumentError("choice: probabilities must not be negative, and must sum to 1");
  }
  if (least_positive > 0 && count_nonzero(p).item<std::int64_t>() < least_positive) {
    throw ArgumentError(concat("choice: fewer than ", least_positive, " items have any probability"));
  }
  // A scan adds in many orders, so its sums could step back by a rounding.
  return cummax(where(p > 0, cumsum(p), 0));
}

}  // namespace

Generator::Generator(std::uint64_t seed, const Place& place)
    : key_(Array::constant({static_cast<std::uint32_t>(mixed(seed + 0x9e3779b97f4a7c15)), {}}, uint32, place)),
      counter_(mixed(seed + 0x3c6ef372fe94f82a)) {}

Generator::Generator(Array key, std::uint64_t counter) : key_(std::move(key)), counter_(counter) {
  if (key_.dtype() != uint32 || key_.ndim() != 0) throw ArgumentError("a generator's key is a uint32 with no axes");
}

std::vector<Array> Generator::advance(const Shape& shape, const Place& place) {
  std::vector<Array> operands = {positions(shape, place), key_, counter_.operand_for(key_)};
  counter_.set(counter_.get() + static_cast<std::uint64_t>(operands[0].size()));
  return operands;
}

Array Generator::random(const Shape& shape, OptionalType type) {
  static const Distribution uniform("random", uniform_at);
  return uniform[type.value_or(key_.place().default_float())](advance(shape, key_.place()));
}

Array Generator::standard_normal(const Shape& shape, OptionalType type) {
  static const Distribution normal("normal", normal_at);
  return normal[type.value_or(key_.place().default_float())](advance(shape, key_.place()));
}

Array Generator::standard_exponential(const Shape& shape, OptionalType type) {
  static const Distribution exponential("exponential", exponential_at);
  return exponential[type.value_or(key_.place().default_float())](advance(shape, key_.place()));
}

Array Generator::uniform(const Array& low, const Array& high, const std::optional<Shape>& shape, OptionalType type) {
  static const Formula formula("uniform", &between_bounds);
  const Array x = random(drawn_shape("uniform", low, high, shape), type);
  return formula(checked_bound(low, x.dtype()), checked_bound(high, x.dtype()), x);
}

Array Generator::normal(const Array& mean, const Array& deviation, const std::optional<Shape>& shape,
                        OptionalType type) {
  static const Formula formula("normal", &shifted_and_scaled);
  const ItemType working = ops::working_type(type.value_or(key_.place().default_float()));
  const Array scale = checked_scale("normal", deviation, working);
  const Array x = standard_normal(drawn_shape("normal", mean, deviation, shape), type);
  return formula(real_parameter("normal", mean, working), scale, x);
}

Array Generator::exponential(const Array& mean, const std::optional<Shape>& shape, OptionalType type) {
  const ItemType wanted = type.value_or(key_.place().default_float());
  const Array scale = checked_scale("exponential", mean, ops::working_type(wanted));
  return astype(scale * standard_exponential(drawn_shape("exponential", mean, mean, shape), type), wanted);
}

Array Generator::integers(Scalar low, Scalar high, const Shape& shape, ItemType type, bool endpoint) {
  static const auto formula = [](bool wide) {
    return Formula("integers", [wide](Given position, Given key, Given first, Given least, Given most) {
      return least + integer_at(key, first + cast<std::uint64_t>(position), most, wide);
    });
  };
  static const std::array formulas = {formula(false), formula(true)};
  if (ops::is_inexact(type) || is_float(low.type) || is_float(high.type))
    throw TypeError("integers: takes and gives integers");
  const ops::WideInteger least = ops::widened(low);
  const ops::WideInteger most = ops::widened(high) - (endpoint ? 0 : 1);
  if (std::ranges::count(shape, 0) != 0) return zeros(shape, type, key_.place());
  if (least > most)
    throw ArgumentError(
        concat("integers: there is none from ", low.text(), endpoint ? " to " : " to below ", high.text()));
  if (least < ops::widened(Scalar::lowest(type.part)) || most > ops::widened(Scalar::highest(type.part))) {
    throw ArgumentError(concat("integers: ", low.text(), " to ", high.text(), " is out of bounds for ", type.name()));
  }
  std::vector<Array> operands = advance(shape, key_.place());
  for (const ops::WideInteger number : {least, most - least})
    operands.push_back(Array::constant({static_cast<std::uint64_t>(number), {}}, uint64));
  return astype(formulas.at((most - least) >> 32 == 0 ? 0 : 1)(operands), type);
}

// Philox never repeats, so the keys have no ties and every order is as likely.
Array Generator::order(std::int64_t count, const Place& place) {
  static const Formula bits("random", [](Given position, Given key, Given first) {
    const Bits drawn = philox(key, first + cast<std::uint64_t>(position));
    return cast<std::uint64_t>(drawn.high) << 32 | cast<std::uint64_t>(drawn.low);
  });
  return argsort(bits(advance({count}, place)));
}

Array Generator::permutation(const Array& x, std::int64_t axis) {
  const Array items = population("permutation", x, key_.place());
  return take(items, order(items.shape()[resolve_axis("permutation", axis, items.ndim())], items.place()), axis);
}

Array Generator::choice(const Array& x, const Shape& shape, bool replace, const std::optional<Array>& probabilities,
                        std::int64_t axis) {
  const Array items = population("choice", x, key_.place());
  const std::int64_t count = items.shape()[resolve_axis("choice", axis, items.ndim())];
  const std::int64_t wanted = positions(shape, items.place()).size();
  if (wanted > (replace && count > 0 ? Array::most_items : count)) {
    throw ArgumentError(
        concat("choice: cannot take ", wanted, " of ", count, " items", replace ? "" : " without replacement"));
  }
  const auto first_of = [&](const Array& ranked) {
    return take(items, at_positions(ranked, positions(shape, items.place())), axis);
  };
  if (!probabilities) {
    if (replace) return take(items, integers(0, count, shape), axis);
    if (4 * wanted >= count) return first_of(order(count, items.place()));
    // Draws with replacement, less the repeats, need no memory for the population. Each is new with a chance of at
    // least 1 - wanted / count, so by Bernstein's inequality the chance that these are too few is below 2^-100.
    const auto spare = static_cast<std::int64_t>(4.0 * static_cast<double>(wanted) / static_cast<double>(count) *
                                                 static_cast<double>(wanted));
    const Array draws = integers(0, count, {wanted + spare + 200});
    return first_of(where_true(draws, ops::first_matches(draws, draws) == astype(positions_like(draws), int64)));
  }
  const Array sums = checked_sums(*probabilities, count, replace ? 0 : wanted);
  if (replace) return take(items, searchsorted(sums, random(shape, sums.dtype()) * sums[-1], "right"), axis);
  // Each item's clock rings at its own rate, and they are taken as they ring (Efraimidis and Spirakis).
  const Array rings = standard_exponential({count}, sums.dtype()) / abs(astype(*probabilities, sums.dtype()));
  return first_of(primitives::top_k(rings, wanted, false).second);
}

}  // namespace treadle::random
