// The parts of a Fourier transform that one thread does in its registers. Their arithmetic is relaxed(), here and
// not around a whole kernel, so that the sources and sinks that are inlined into one stay as written.
#pragma once

#include <array>

#include "algorithms/signal/roots.hpp"

namespace treadle::signal {

using Points = std::vector<Complex<>>;

/// The forward transform of a few points.
Points butterfly(const Points& points);

/// The roots for 1, 2, ... below `radix` times `step`, on a circle of `arcs`.
Points twiddles(const Value<>& step, std::uint64_t radix, std::uint64_t arcs, DType type);

/// Multiplies each point but the first by its twiddle.
Points twiddled(Points points, const Points& twiddles);

/// 2m real samples were transformed as m complex ones. From that result at k and at (m - k) mod m, and the root for k
/// on a circle of 2m, gives the samples' own transform at k and at m - k.
std::array<Complex<>, 2> untangled(const Complex<>& low, const Complex<>& high, const Complex<>& root);

/// The way back. From points k and m - k of a Hermitian sequence of 2m, gives point k of the one whose transform has
/// the even results as its real parts and the odd ones as its imaginary parts. Where k is 0, both must be real.
Complex<> tangled(const Complex<>& low, const Complex<>& high, const Complex<>& root);

}  // namespace treadle::signal
