#include "algorithms/random/rejection.hpp"

#include <cmath>
#include <numbers>

#include "algorithms/special/functions.hpp"
#include "base/lists.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::random {
namespace {

using special::Real;

/// Each attempt succeeds at least 7 times in 10, so no draw will ever use all of these.
constexpr int most_attempts = 64;
/// Below this mean a search of the cumulative distribution is cheap, and from it on Hoermann's constants hold.
constexpr double least_rejected_mean = 10;

/// The numbers of one draw: a stream under another key, which starts at a random counter.
class Substream {
 public:
  Substream(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, DType type)
      : key_(key ^ 0x5bd1e995U), next_(start_of(philox(key, counter))), type_(type) {}

  Value<> uniform() { return uniform_at(key_, take(), type_); }
  Value<> normal() { return normal_at(key_, take(), type_); }
  Value<> exponential() { return exponential_at(key_, take(), type_); }

 private:
  static Value<std::uint64_t> start_of(const Bits& bits) {
    return cast<std::uint64_t>(bits.high) << 32 | cast<std::uint64_t>(bits.low);
  }
  Value<std::uint64_t> take() {
    next_ += 1;
    return next_;
  }

  Value<std::uint32_t> key_;
  Var<std::uint64_t> next_;
  DType type_;
};

/// Entry `number` of a table that is compiled in.
Value<> tabulated(const std::vector<double>& entries, const Operand& number, DType type) {
  if (type == DType::F64) return Table<double>(entries).unchecked()[number];
  return Table<float>({entries.begin(), entries.end()}).unchecked()[number];
}

/// Counts the steps until the probabilities add up to a uniform number. `rate` gives k times the probability of k over
/// that of k - 1.
Value<> by_search(Substream& stream, Real of_zero, const std::function<Value<>(Real)>& rate) {
  // Below least_rejected_mean, no count beyond this has a probability that matters.
  constexpr unsigned most_steps = 64;
  const std::vector<double> reciprocals = make_list(most_steps, [](unsigned k) { return 1 / (k + 1.0); });
  Var<> rest(stream.uniform());
  Var<> probability(of_zero);
  Var<> k(cast(0, of_zero.type()));
  // If rounding leaves the sum short of the number, the search ends where the probabilities stop mattering.
  const double negligible = of_zero.type() == DType::F64 ? 1e-17 : 1e-8;
  for_({0, most_steps, 1, Unroll::Never}, [&](Real step) {
    const Value<> next = probability * (rate(k + 1) * tabulated(reciprocals, step, of_zero.type()));
    if_(!(rest >= probability && next > negligible), [] { break_(); });
    rest -= probability;
    probability = next;
    k += 1;
  });
  return k;
}

/// The logarithm of the Poisson probability of k times sqrt(2 pi mean), by Stirling's formula for k + 1. It takes one
/// logarithm, where the probability itself would take three.
Value<> log_poisson_weight(Real k, Real mean, Real inverse_mean) {
  constexpr unsigned tabulated_counts = 16;
  const std::vector<double> small_errors = make_list(tabulated_counts, [](unsigned count) {
    const double z = count + 1;
    return std::log(std::tgamma(z) / std::sqrt(2 * std::numbers::pi / z) * std::pow(std::numbers::e / z, z));
  });
  const Value<> z = k + 1;
  const Value<> inverse = 1 / z;
  const Value<> stirling_error = select(
      k < tabulated_counts, tabulated(small_errors, minimum(cast<std::uint32_t>(k), tabulated_counts - 1), k.type()),
      inverse * special::polynomial(inverse * inverse, {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680}));
  const Value<> log_ratio = log1p((z - mean) * inverse_mean);
  // The two terms cancel to about the root of the mean times the rounding error, which f32 cannot afford.
  const Value<> deviance = k.type() == DType::F64 ? z * log_ratio - (z - mean) : special::deviance(z, mean);
  return 0.5 * log_ratio - deviance - stirling_error;
}

/// The constants of Hoermann's transformed rejection with a squeeze (1993), under his names.
struct Hat {
  Value<> a;
  Value<> b;
  Value<> centre;
  Value<> squeeze;
  Value<> height;
  Value<> most;
};

Value<> by_rejection(Substream& stream, const Hat& hat, const std::function<Value<>(Real)>& log_probability) {
  Var<> k(hat.centre);
  for_({0, most_attempts, 1, Unroll::Never}, [&](Real /*attempt*/) {
    const Value<> u = stream.uniform() - 0.5;
    const Value<> v = stream.uniform();
    const Value<> margin = 0.5 - abs(u);
    k = floor((2 * hat.a / margin + hat.b) * u + hat.centre);
    if_(margin >= 0.07 && v <= hat.squeeze, [] { break_(); });
    if_(k >= 0 && k <= hat.most, [&] {
      if_(log(v * hat.height * (margin * margin) / (hat.a + hat.b * (margin * margin))) <= log_probability(k),
          [] { break_(); });
    });
  });
  return k;
}

}  // namespace

// Marsaglia and Tsang's method (2000). A shape below 1 is drawn as one more, times U^(1 / shape).
Value<> gamma_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, Real shape, bool as_logarithm) {
  Substream stream(key, counter, shape.type());
  const Value<> d = select(shape < 1, shape + 1, shape) - 1.0 / 3;
  const Value<> c = 1 / (3 * sqrt(d));
  Var<> draw(d);
  for_({0, most_attempts, 1, Unroll::Never}, [&](Real /*attempt*/) {
    const Value<> x = stream.normal();
    const Value<> t = c * x;
    // This is 1 - v + ln v for v = (1 + t)^3, in a form that keeps its digits when the shape is large.
    const Value<> excess = 3 * (log1p(t) - t) - t * t * (3 + t);
    if_(!(t <= -1 || -stream.exponential() >= x * x / 2 + d * excess), [&] {
      draw = d * ((1 + t) * (1 + t) * (1 + t));
      break_();
    });
  });
  if (as_logarithm) draw = log(draw.get());
  if_(shape < 1, [&] {
    const Value<> log_boost = select(shape == 0, -special::infinite, -stream.exponential() / shape);
    draw = as_logarithm ? draw + log_boost : draw * exp(log_boost);
  });
  return draw;
}

Value<> poisson_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, Real mean) {
  Substream stream(key, counter, mean.type());
  Var<> count(mean);
  if_(mean < least_rejected_mean, [&] {
    count = by_search(stream, exp(-abs(mean)), [&](Real /*k*/) { return mean; });
  }).else_([&] {
    const Value<> b = 0.931 + 2.53 * sqrt(mean);
    const Hat hat = {-0.059 + 0.02483 * b,
                     b,
                     mean + 0.43,
                     0.9277 - 3.6224 / (b - 2),
                     (1.1239 + 1.1328 / (b - 3.4)) * std::sqrt(2 * std::numbers::pi) * sqrt(mean),
                     100 * mean};
    const Value<> inverse = 1 / mean;
    count = by_rejection(stream, hat, [&](Real k) { return log_poisson_weight(k, mean, inverse); });
  });
  return count;
}

Value<> binomial_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, Real trials,
                    Real probability) {
  Substream stream(key, counter, trials.type());
  const Value<> p = abs(minimum(probability, 1 - probability));
  const Value<> mean = abs(trials) * p;
  Var<> count(mean);
  if_(mean < least_rejected_mean, [&] {
    const Value<> odds = p / (1 - p);
    count = by_search(stream, exp(trials * log1p(-p)), [&](Real k) { return (abs(trials) - k + 1) * odds; });
  }).else_([&] {
    // Up to a constant, this is the binomial's: two Poisson counts, given their sum.
    const Tuple inverses = {1 / mean, 1 / (trials - mean)};
    const auto log_weight = [&](Real k) {
      return log_poisson_weight(k, mean, inverses[0]) + log_poisson_weight(trials - k, trials - mean, inverses[1]);
    };
    const Value<> spread = sqrt(mean * (1 - p));
    const Value<> b = 1.15 + 2.53 * spread;
    const Hat hat = {-0.0873 + 0.0248 * b + 0.01 * p, b, mean + 0.5, 0.92 - 4.2 / b, (2.83 + 5.1 / b) * spread, trials};
    const Value<> at_mode = log_weight(floor(mean + p));
    count = by_rejection(stream, hat, [&](Real k) { return log_weight(k) - at_mode; });
  });
  return select(probability > 0.5, trials - count, count.get());
}

}  // namespace treadle::random
