// The generator's distributions that are made by rejection, or of other draws.
#include <bit>

#include "algorithms/random/rejection.hpp"
#include "base/lists.hpp"
#include "ops/ordering/draws.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/indexing.hpp"
#include "treadle/ops/linalg.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/random.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/special.hpp"

namespace treadle::random {
namespace {

using Traced = const Value<>&;

/// The values that a parameter may have. A number is checked at the call, and an array when the draws are read.
class Domain {
 public:
  template <class Holds>
  Domain(const char* rule, Holds holds)
      : rule_(rule), holds_(holds), checked_("parameter", [=](Traced x) {
          check(holds(x), concat("a distribution's parameter must be ", rule));
          return x;
        }) {}

  Array operator()(std::string_view caller, std::string_view name, const Array& parameter, ItemType type) const {
    const Array value = real_parameter(caller, parameter, type);
    const std::optional<HostNumber> known = value.known_number();
    if (known && !holds_(known->real.as_double())) {
      throw ArgumentError(concat(caller, ": ", name, " must be ", rule_, ", not ", known->real.text()));
    }
    return known ? value : checked_(value);
  }

 private:
  const char* rule_;
  bool (*holds_)(const double&);
  Formula checked_;
};

struct Domains {
  Domain positive{"positive", [](const auto& x) { return !(x <= 0); }};
  Domain not_negative{"at least 0", [](const auto& x) { return !(x < 0); }};
  Domain probability{"from 0 to 1", [](const auto& x) { return x >= 0 && x <= 1; }};
  Domain chance{"above 0 and at most 1", [](const auto& x) { return x > 0 && x <= 1; }};
  Domain count{"from 0 to 9.2e18", [](const auto& x) { return x >= 0 && x <= 9.2e18; }};
};

const Domains& domains() {
  static const Domains all;
  return all;
}

/// The type that is asked for, and the one that it is computed in.
struct FloatTypes {
  FloatTypes(std::string_view caller, OptionalType type, const Place& place)
      : wanted(type.value_or(place.default_float())), working(ops::working_type(wanted)) {
    if (ops::kind_of(wanted) != ops::Kind::Float)
      throw TypeError(concat(caller, ": gives real floats, not ", wanted.name()));
  }

  ItemType wanted;
  ItemType working;
};

Value<std::uint64_t> counter_at(Traced position, Traced first) { return first + cast<std::uint64_t>(position); }

Array whole_trials(std::string_view caller, const Array& trials, ItemType type) {
  if (ops::is_inexact(trials.dtype()) && !trials.is_weak()) throw TypeError(concat(caller, ": n must be integers"));
  return floor(domains().count(caller, "n", trials, type));
}

Shape with_last(const Shape& shape, std::int64_t length) { return joined(shape, {length}); }

/// A matrix whose product with its transpose is the covariance.
Array square_root_of(const Array& covariance) {
  const double tolerance = covariance.dtype() == float64 ? 1e-8 : 1e-5;
  const Array slack = tolerance * max(abs(covariance));
  if (all(abs(covariance - matrix_transpose(covariance)) <= slack).item<bool>()) {
    try {
      return linalg::cholesky(covariance);
    } catch (const linalg::LinAlgError&) {
      const auto [values, vectors] = linalg::eigh(covariance);
      if (all(values >= -slack).item<bool>()) return vectors * sqrt(maximum(values, 0));
    }
  }
  throw ArgumentError("multivariate_normal: the covariance is not symmetric and positive semidefinite");
}

}  // namespace

Array Generator::gamma_draws(const Array& k, const Shape& shape, bool as_logarithms) {
  static const auto formula = [](bool as_logarithm) {
    return Formula("gamma", [=](Traced position, Traced key, Traced first, Traced own) {
      return gamma_at(key, counter_at(position, first), own, as_logarithm);
    });
  };
  static const std::array formulas = {formula(false), formula(true)};
  return formulas.at(as_logarithms ? 1 : 0)(joined(advance(shape, key_.place()), {k}));
}

Array Generator::gamma(const Array& k, const Array& scale, const Size& size, OptionalType type) {
  const FloatTypes types("gamma", type, key_.place());
  const Array factor = domains().not_negative("gamma", "scale", scale, types.working);
  const Array own = domains().not_negative("gamma", "shape", k, types.working);
  return astype(factor * gamma_draws(own, drawn_shape("gamma", k, scale, size)), types.wanted);
}

Array Generator::chisquare(const Array& df, const Size& size, OptionalType type) {
  const FloatTypes types("chisquare", type, key_.place());
  return gamma(domains().positive("chisquare", "df", df, types.working) / 2, 2, size, type);
}

Array Generator::beta(const Array& a, const Array& b, const Size& size, OptionalType type) {
  const FloatTypes types("beta", type, key_.place());
  const Shape shape = drawn_shape("beta", a, b, size);
  const Array first = gamma_draws(domains().positive("beta", "a", a, types.working), shape, true);
  const Array second = gamma_draws(domains().positive("beta", "b", b, types.working), shape, true);
  return astype(special::expit(first - second), types.wanted);
}

Array Generator::standard_t(const Array& df, const Size& size, OptionalType type) {
  const FloatTypes types("standard_t", type, key_.place());
  const Shape shape = drawn_shape("standard_t", df, df, size);
  const Array half = domains().positive("standard_t", "df", df, types.working) / 2;
  const Array spread = sqrt(half / gamma_draws(half, shape));
  return astype(spread * standard_normal(shape, types.working), types.wanted);
}

Array Generator::f(const Array& numerator, const Array& denominator, const Size& size, OptionalType type) {
  const FloatTypes types("f", type, key_.place());
  const Shape shape = drawn_shape("f", numerator, denominator, size);
  const Array above = domains().positive("f", "dfnum", numerator, types.working) / 2;
  const Array below = domains().positive("f", "dfden", denominator, types.working) / 2;
  const Array first = gamma_draws(above, shape, true);
  return astype(exp(first - gamma_draws(below, shape, true)) * (below / above), types.wanted);
}

Array Generator::lognormal(const Array& mean, const Array& sigma, const Size& size, OptionalType type) {
  const FloatTypes types("lognormal", type, key_.place());
  return astype(exp(normal(mean, sigma, size, types.working)), types.wanted);
}

Array Generator::laplace(const Array& centre, const Array& scale, const Size& size, OptionalType type) {
  const FloatTypes types("laplace", type, key_.place());
  const Shape shape = drawn_shape("laplace", centre, scale, size);
  const Array first = standard_exponential(shape, types.working);
  const Array draws = first - standard_exponential(shape, types.working);
  const Array factor = domains().not_negative("laplace", "scale", scale, types.working);
  return astype(real_parameter("laplace", centre, types.working) + factor * draws, types.wanted);
}

Array Generator::weibull(const Array& a, const Size& size, OptionalType type) {
  const FloatTypes types("weibull", type, key_.place());
  const Array own = domains().not_negative("weibull", "a", a, types.working);
  const Array draws = standard_exponential(drawn_shape("weibull", a, a, size), types.working);
  return astype(where(own == 0, 0, pow(draws, 1 / own)), types.wanted);
}

Array Generator::pareto(const Array& a, const Size& size, OptionalType type) {
  const FloatTypes types("pareto", type, key_.place());
  const Array own = domains().positive("pareto", "a", a, types.working);
  return astype(expm1(standard_exponential(drawn_shape("pareto", a, a, size), types.working) / own), types.wanted);
}

Array Generator::poisson(const Array& mean, const Size& size) {
  static const Formula formula("poisson", [](Traced position, Traced key, Traced first, Traced own) {
    return cast<std::int64_t>(poisson_at(key, counter_at(position, first), own));
  });
  const Array own = domains().count("poisson", "lam", mean, key_.place().default_float());
  return formula(joined(advance(drawn_shape("poisson", mean, mean, size), key_.place()), {own}));
}

Array Generator::binomial(const Array& trials, const Array& p, const Size& size) {
  static const Formula formula("binomial", [](Traced position, Traced key, Traced first, Traced n, Traced own) {
    return cast<std::int64_t>(binomial_at(key, counter_at(position, first), n, own));
  });
  const ItemType type = key_.place().default_float();
  const std::vector parameters = {whole_trials("binomial", trials, type),
                                  domains().probability("binomial", "p", p, type)};
  const Array draws = formula(joined(advance(drawn_shape("binomial", trials, p, size), key_.place()), parameters));
  // A count of trials that the float cannot hold may have been rounded up.
  return minimum(draws, astype(trials, int64));
}

Array Generator::geometric(const Array& p, const Size& size) {
  const Array own = domains().chance("geometric", "p", p, key_.place().default_float());
  return astype(floor(standard_exponential(drawn_shape("geometric", p, p, size)) / -log1p(-own)) + 1, int64);
}

Array Generator::negative_binomial(const Array& n, const Array& p, const Size& size) {
  const ItemType type = key_.place().default_float();
  const Array own = domains().chance("negative_binomial", "p", p, type);
  return poisson(gamma(domains().positive("negative_binomial", "n", n, type), (1 - own) / own, size));
}

// The outcomes are halved again and again, and a binomial draw shares each count between the halves.
Array Generator::multinomial(const Array& trials, const Array& probabilities, const Size& size) {
  if (probabilities.ndim() == 0 || probabilities.shape().back() == 0)
    throw ArgumentError("multinomial: needs at least one outcome");
  const ItemType type = key_.place().default_float();
  const Array given = domains().probability("multinomial", "pvals", probabilities, type).at({ellipsis, Slice{0, -1}});
  const Array rest = 1 - sum(given, -1, true);
  if (any(rest < (type == float64 && probabilities.dtype() == float64 ? -1e-12 : -1e-6)).item<bool>()) {
    throw ArgumentError("multinomial: the probabilities before the last add up to more than 1");
  }
  const std::int64_t outcomes = probabilities.shape().back();
  const auto padded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(outcomes)));
  const Shape batch = sublist(given.shape(), 0, given.ndim() - 1);
  const Array all =
      concatenate({given, maximum(rest, 0), zeros(with_last(batch, padded - outcomes), type, rest.place())}, -1);
  const Shape shape = drawn_shape("multinomial", trials, rest.at({ellipsis, 0}), size);
  Array counts =
      expand_dims(full(shape, astype(whole_trials("multinomial", trials, type), int64), {}, key_.place()), -1);
  for (std::int64_t groups = 1; groups < padded; groups *= 2) {
    const Array halves = sum(reshape(all, joined(batch, {groups, 2, padded / groups / 2})), -1);
    const Array both = sum(halves, -1);
    const Array first = binomial(counts, where(both > 0, halves.at({ellipsis, 0}) / both, 1));
    counts = reshape(stack({first, counts - first}, -1), with_last(shape, 2 * groups));
  }
  return counts.at({ellipsis, Slice{0, outcomes}});
}

Array Generator::dirichlet(const Array& alpha, const Size& size, OptionalType type) {
  if (alpha.ndim() != 1) throw ArgumentError(concat("dirichlet: alpha has one axis, not ", alpha.ndim()));
  const FloatTypes types("dirichlet", type, key_.place());
  const Array own = domains().not_negative("dirichlet", "alpha", alpha, types.working);
  const Array logarithms = gamma_draws(own, with_last(size.value_or(Shape()), alpha.size()), true);
  return astype(alpha.size() == 0 ? logarithms : special::softmax(logarithms, -1), types.wanted);
}

Array Generator::multivariate_normal(const Array& mean, const Array& covariance, const Size& size, OptionalType type) {
  if (mean.ndim() != 1 || mean.size() == 0 || covariance.shape() != Shape{mean.size(), mean.size()}) {
    throw ArgumentError(concat("multivariate_normal: a mean of the shape ", shape_text(mean.shape()),
                               " does not suit a covariance of ", shape_text(covariance.shape())));
  }
  const FloatTypes types("multivariate_normal", type, key_.place());
  const Array root = square_root_of(real_parameter("multivariate_normal", covariance.to_device(key_.place()),
                                                   ops::working_type(ops::averaged_type(covariance))));
  const Array draws = standard_normal(with_last(size.value_or(Shape()), mean.size()), types.working);
  const Array spread = matmul(draws, matrix_transpose(astype(root, types.working)));
  return astype(real_parameter("multivariate_normal", mean, types.working) + spread, types.wanted);
}

}  // namespace treadle::random
