#include "treadle/primitives/laws.hpp"

#include <cmath>
#include <random>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace laws {
namespace {

struct Equation {
  std::string_view breach;
  std::size_t operands;
  std::string_view left;
  std::string_view right;
};

/// In the order of Law.
constexpr std::array<Equation, 4> equations = {{{"the identity is wrong", 1, "f(identity, a)", "a"},
                                                {"the identity is wrong", 1, "f(a, identity)", "a"},
                                                {"not associative", 3, "f(f(a, b), c)", "f(a, f(b, c))"},
                                                {"not commutative", 2, "f(a, b)", "f(b, a)"}}};
constexpr std::size_t sides = 2 * equations.size();

std::vector<Tuple> both_sides(const TypedMonoid& f, const Tuple& a, const Tuple& b, const Tuple& c) {
  // A driver that regroups float arithmetic would make the two sides the same code.
  const auto inner = [&](const Tuple& x, const Tuple& y) {
    return map_list(f(x, y), [](const Value<>& value) { return is_float(value.type()) ? opaque(value) : value; });
  };
  const Tuple identity = constants(f.identity);
  return {f(identity, a), a, f(a, identity), a, f(inner(a, b), c), f(a, inner(b, c)), f(a, b), f(b, a)};
}

/// Gives the sides of the equations for each three of `operands`. Every value travels as a u64, so that an item of any
/// length takes two bindings.
std::vector<Sample> evaluate_sides(Stream& stream, const TypedMonoid& monoid, const std::vector<Sample>& operands) {
  const std::vector<DType>& types = monoid.function.result_types();
  const std::size_t trials = operands.size() / 3;
  std::vector<std::uint64_t> words;
  for (const Sample& operand : operands) {
    for (const Scalar value : operand) words.push_back(value.bits);
  }
  const Buffer<> input = stream.upload(words);
  const Buffer<std::uint64_t> output(stream.device(), trials * sides * types.size());
  KernelCall("find_broken_law").with(monoid, input, output).launch(stream, trials, {64}, [&] {
    const auto operand = [&](unsigned which) {
      return make_list(types.size(), [&](unsigned k) {
        return unpack_words(pack_words({input[(global_index<UIndex>() * 3 + which) * types.size() + k]}), types[k],
                            1)[0];
      });
    };
    if_(global_index<UIndex>() < extent<UIndex>(), [&] {
      std::size_t place = 0;
      for (const Tuple& side : both_sides(monoid, operand(0), operand(1), operand(2))) {
        for (const Value<>& value : side) {
          const Value<> bits = value.type() == DType::Bool ? value : bitcast(value, bits_type(value.type()));
          output.store(global_index<UIndex>() * (sides * types.size()) + place++, cast(bits, DType::U64));
        }
      }
    });
  });
  words = stream.download(output);
  return make_list(trials * sides, [&](std::size_t side) {
    return make_list(types.size(), [&](std::size_t k) { return Scalar(types[k], words[side * types.size() + k]); });
  });
}

std::vector<Sample> draw_triples(const std::vector<Sample>& samples, const LawOptions& options) {
  const std::size_t count = samples.size();
  const bool all = count <= options.trials / count / count;
  const std::size_t trials = all ? count * count * count : std::max<std::size_t>(count, options.trials);
  std::mt19937_64 random(options.seed);
  std::vector<Sample> operands;
  for (std::size_t k = 0; k < trials; ++k) {
    for (const std::uint64_t drawn :
         {std::uint64_t{k}, all ? k / count : random(), all ? k / count / count : random()}) {
      operands.push_back(samples[drawn % count]);
    }
  }
  return operands;
}

double epsilon_of(DType type) {
  // The lowest bit of infinity is the first above the fraction.
  return std::ldexp(1.0, -std::countr_zero(Scalar::highest(type).bits));
}

bool agree_at(const Counterexample& tried, std::size_t k, const LawOptions& options) {
  if (!is_float(tried.left[k].type)) return tried.left[k] == tried.right[k];
  const double left = tried.left[k].as_double();
  const double right = tried.right[k].as_double();
  if (!std::isfinite(left) || !std::isfinite(right)) return left == right || (std::isnan(left) && std::isnan(right));
  // Where a sum cancels, its rounding errors are in proportion to its operands.
  double scale = std::max(std::abs(left), std::abs(right));
  for (const Sample& operand : tried.operands) {
    if (std::isfinite(operand[k].as_double())) scale = std::max(scale, std::abs(operand[k].as_double()));
  }
  return std::abs(left - right) <= options.tolerance.value_or(8 * epsilon_of(tried.left[k].type)) * scale;
}

std::vector<DType> common_types(const std::vector<Sample>& samples) {
  if (samples.empty() || samples[0].empty()) throw ArgumentError("find_broken_law: there are no samples to try");
  const auto types_in = [](const Sample& sample) { return map_list(sample, [](Scalar value) { return value.type; }); };
  std::vector<DType> types = types_in(samples[0]);
  for (const Sample& sample : samples) {
    if (types_in(sample) == types) continue;
    throw ArgumentError(concat("find_broken_law: one sample is ", primitives::types_text(types), " and another ",
                               primitives::types_text(types_in(sample))));
  }
  return types;
}

std::string sample_text(const Sample& sample) {
  const std::string values = join(map_list(sample, [](Scalar value) { return value.text(); }));
  return sample.size() == 1 ? values : concat("(", values, ")");
}

Scalar seeded_number(DType type, std::mt19937_64& random) {
  const std::uint64_t kind = random() % 8;
  const std::uint64_t bits = random();
  if (is_float(type)) {
    const double spread = std::ldexp(static_cast<double>(bits >> 11), -50) - 4;
    return ir::convert(kind < 3 ? std::rint(spread) : spread, type);
  }
  if (kind == 7) return bits % 2 == 0 ? Scalar::lowest(type) : Scalar::highest(type);
  return {type, (kind < 4 ? bits % 9 - (is_signed(type) ? 4 : 0) : bits) & low_bits(bits_of(type))};
}

}  // namespace
}  // namespace laws

std::string Counterexample::text() const {
  const laws::Equation& equation = laws::equations.at(static_cast<std::size_t>(law));
  const auto named = [&](unsigned k) {
    return concat(std::string_view("abc").substr(k, 1), " = ", laws::sample_text(operands[k]));
  };
  return concat(equation.breach, ": for ", join(make_list(operands.size(), named)), ", ", equation.left, " is ",
                laws::sample_text(left), " but ", equation.right, " is ", laws::sample_text(right));
}

std::optional<Counterexample> find_broken_law(Stream& stream, const Monoid& monoid, const std::vector<Sample>& samples,
                                              const LawOptions& options) {
  const double tolerance = options.tolerance.value_or(0);
  if (!std::isfinite(tolerance) || tolerance < 0) {
    throw ArgumentError(
        concat("find_broken_law: the tolerance is ", Scalar(tolerance).text(), "; it must be finite and not negative"));
  }
  const TypedMonoid typed = monoid.typed("find_broken_law", laws::common_types(samples));
  const std::vector<Sample> operands = laws::draw_triples(samples, options);
  const std::vector<Sample> results = laws::evaluate_sides(stream, typed, operands);
  // Associativity comes first, since no other identity would mend an operation that lacks it.
  for (const Law law : {Law::Associativity, Law::LeftIdentity, Law::RightIdentity, Law::Commutativity}) {
    if (law == Law::Commutativity && !typed.commutes) break;
    const auto row = static_cast<std::size_t>(law);
    for (std::size_t trial = 0; trial < operands.size() / 3; ++trial) {
      const std::size_t left = trial * laws::sides + 2 * row;
      Counterexample tried = {law, sublist(operands, 3 * trial, laws::equations.at(row).operands), results[left],
                              results[left + 1]};
      for (std::size_t k = 0; k < tried.left.size(); ++k) {
        if (!laws::agree_at(tried, k, options)) return tried;
      }
    }
  }
  return std::nullopt;
}

std::vector<Sample> seeded_samples(const std::vector<DType>& types, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return make_list(count, [&](std::size_t) {
    return map_list(types, [&](DType type) { return laws::seeded_number(type, random); });
  });
}

}  // namespace treadle
