#pragma once

#include "treadle/array/compile.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle::random {

/// Lazy random arrays. Each item takes the next counter of a Philox stream, so a seed gives the same numbers on every
/// device, however the work is fused and however it is cut into calls. One thread at a time uses a generator.
class Generator {
 public:
  /// The numbers are not those that NumPy gives for the seed.
  explicit Generator(std::uint64_t seed, const Place& place = {});
  /// Goes on from the state of another.
  Generator(Array key, std::uint64_t counter);

  /// A uint32 with no axes, at the generator's place.
  const Array& key() const { return key_; }
  /// The place in the stream of the next item. With the key, it is the whole state.
  std::uint64_t counter() const { return counter_.get(); }

  // With no type these give the default float. Parameters broadcast to the shape, or give it if there is none.

  /// In [0, 1).
  Array random(const Shape& shape, OptionalType type = {});
  Array uniform(const Array& low, const Array& high, const std::optional<Shape>& shape = {}, OptionalType type = {});
  Array standard_normal(const Shape& shape, OptionalType type = {});
  Array normal(const Array& mean, const Array& deviation, const std::optional<Shape>& shape = {},
               OptionalType type = {});
  Array standard_exponential(const Shape& shape, OptionalType type = {});
  Array exponential(const Array& mean, const std::optional<Shape>& shape = {}, OptionalType type = {});

  // The rest have NumPy's parameters. One out of range throws at once if it is a number, and else when the draws are
  // read.
  using Size = std::optional<Shape>;

  Array beta(const Array& a, const Array& b, const Size& size = {}, OptionalType type = {});
  Array chisquare(const Array& df, const Size& size = {}, OptionalType type = {});
  Array f(const Array& numerator, const Array& denominator, const Size& size = {}, OptionalType type = {});
  Array gamma(const Array& k, const Array& scale = 1, const Size& size = {}, OptionalType type = {});
  Array laplace(const Array& centre, const Array& scale, const Size& size = {}, OptionalType type = {});
  Array lognormal(const Array& mean, const Array& sigma, const Size& size = {}, OptionalType type = {});
  Array pareto(const Array& a, const Size& size = {}, OptionalType type = {});
  Array standard_t(const Array& df, const Size& size = {}, OptionalType type = {});
  Array weibull(const Array& a, const Size& size = {}, OptionalType type = {});

  /// These four give int64.
  Array binomial(const Array& trials, const Array& p, const Size& size = {});
  Array geometric(const Array& p, const Size& size = {});
  Array negative_binomial(const Array& n, const Array& p, const Size& size = {});
  Array poisson(const Array& mean, const Size& size = {});

  /// These three add a last axis to the size. The last two wait to check their parameters.
  Array dirichlet(const Array& alpha, const Size& size = {}, OptionalType type = {});
  Array multinomial(const Array& trials, const Array& probabilities, const Size& size = {});
  Array multivariate_normal(const Array& mean, const Array& covariance, const Size& size = {}, OptionalType type = {});

  /// From `low` to below `high`, or to `high` itself with `endpoint`.
  Array integers(Scalar low, Scalar high, const Shape& shape, ItemType type = int64, bool endpoint = false);

  /// The slices along an axis in a random order. An integer with no axes stands for arange() of it, here and below.
  Array permutation(const Array& x, std::int64_t axis = 0);
  /// Slices along an axis, whose place the shape takes. `probabilities` has one for each, and sums to 1.
  Array choice(const Array& x, const Shape& shape, bool replace = true, const std::optional<Array>& probabilities = {},
               std::int64_t axis = 0);

 private:
  std::vector<Array> advance(const Shape& shape, const Place& place);
  Array gamma_draws(const Array& k, const Shape& shape, bool as_logarithms = false);
  Array order(std::int64_t count, const Place& place);

  Array key_;
  StreamPosition counter_;
};

/// NumPy's name for making one. A seed is required.
inline Generator default_rng(std::uint64_t seed, const Place& place = {}) { return Generator(seed, place); }

}  // namespace treadle::random
