#pragma once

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
  std::uint64_t counter() const { return counter_; }

  // With no type these give the default float. Parameters broadcast to the shape, or give it if there is none.

  /// In [0, 1).
  Array random(const Shape& shape, OptionalType type = {});
  Array uniform(const Array& low, const Array& high, const std::optional<Shape>& shape = {}, OptionalType type = {});
  Array standard_normal(const Shape& shape, OptionalType type = {});
  Array normal(const Array& mean, const Array& deviation, const std::optional<Shape>& shape = {},
               OptionalType type = {});
  Array standard_exponential(const Shape& shape, OptionalType type = {});
  Array exponential(const Array& mean, const std::optional<Shape>& shape = {}, OptionalType type = {});

  /// From `low` to below `high`, or to `high` itself with `endpoint`.
  Array integers(Scalar low, Scalar high, const Shape& shape, ItemType type = int64, bool endpoint = false);

  /// The slices along an axis in a random order. An integer with no axes stands for arange() of it, here and below.
  Array permutation(const Array& x, std::int64_t axis = 0);
  /// Slices along an axis, whose place the shape takes. `probabilities` has one for each, and sums to 1.
  Array choice(const Array& x, const Shape& shape, bool replace = true, const std::optional<Array>& probabilities = {},
               std::int64_t axis = 0);

 private:
  std::vector<Array> advance(const Shape& shape, const Place& place);
  Array order(std::int64_t count, const Place& place);

  Array key_;
  std::uint64_t counter_;
};

/// NumPy's name for making one. A seed is required.
inline Generator default_rng(std::uint64_t seed, const Place& place = {}) { return Generator(seed, place); }

}  // namespace treadle::random
