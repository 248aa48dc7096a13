// Distributions that take a varying number of random numbers for each draw. Each gives the type of its parameters, f32
// or f64, and is a pure function of the key and the counter. Invalid parameters give some number, and do not hang.
#pragma once

#include "treadle/algorithms/random/philox.hpp"

namespace treadle::random {

/// With `as_logarithm` it gives the draw's logarithm, which stays in range however small the shape is.
Value<> gamma_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, const Value<>& shape,
                 bool as_logarithm);
Value<> poisson_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, const Value<>& mean);
Value<> binomial_at(const Value<std::uint32_t>& key, const Value<std::uint64_t>& counter, const Value<>& trials,
                    const Value<>& probability);

}  // namespace treadle::random
