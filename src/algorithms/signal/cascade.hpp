// One definition of a cascade's step, for the host's numbers and a kernel's, and the scan of its states.
#pragma once

#include "algorithms/signal/numbers.hpp"
#include "treadle/algorithms/signal/recursive_filter.hpp"

namespace treadle::signal {

/// Its coefficients, rounded to `type`, with each a[k] negated so that a step only adds.
std::vector<Cascade::Coefficient> step_factors(const Cascade& cascade, DType type);

/// Advances the states by one sample, and gives the result. `add(sum, a, b)` is sum + a * b.
template <class T, class Add>
T cascade_step(const std::vector<T>& factors, std::size_t order, std::vector<T>& states, T sample, const T& zero,
               const Add& add) {
  for (std::size_t first = 0, b = 0; first < states.size(); first += order, b += 2 * order + 1) {
    const T result = add(states[first], factors[b], sample);
    for (std::size_t k = 1; k <= order; ++k) {
      const T fed = add(k == order ? zero : states[first + k], factors[b + k], sample);
      states[first + k - 1] = add(fed, factors[b + order + k], result);
    }
    sample = result;
  }
  return sample;
}

/// What a chunk of silence does to the states: a square row-major matrix on their parts.
struct Decay {
  std::uint64_t samples = 0;
  std::size_t side = 0;
  std::vector<double> matrix{};
};

/// For the shortest chunk, `shortest` times a power of two up to `longest`, that does not amplify errors in the states.
Decay choose_decay(const Cascade& cascade, const Numbers& numbers, std::uint64_t shortest, std::uint64_t longest);

/// The inclusive scan of state[c] = decay * state[c - 1] + own[c] over each row of `chunks` states. It overwrites
/// `own`.
Buffer<> scan_states(Stream& stream, const Decay& decay, Buffer<> own, std::uint64_t chunks);

}  // namespace treadle::signal
