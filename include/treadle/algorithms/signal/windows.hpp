// Window functions with SciPy's values. Each is a source: transform() writes it to a buffer, and any primitive can
// compute it on the way instead. `type` is f16, f32 or f64, a window of length 1 is [1], and a new length compiles
// nothing.
#pragma once

#include "treadle/primitives/source.hpp"

namespace treadle::signal {

/// SciPy's `sym`.
enum class Symmetry : std::uint8_t {
  Symmetric,  ///< For filter design. It reads the same from both ends, bit for bit.
  Periodic,   ///< For spectral analysis: the symmetric window of one more item, without its last.
};

Source hann(std::uint64_t length, DType type, Symmetry symmetry = Symmetry::Symmetric);
Source hamming(std::uint64_t length, DType type, Symmetry symmetry = Symmetry::Symmetric);
Source blackman(std::uint64_t length, DType type, Symmetry symmetry = Symmetry::Symmetric);
Source bartlett(std::uint64_t length, DType type, Symmetry symmetry = Symmetry::Symmetric);
/// A `beta` of 0 is flat, and a larger one gives lower side lobes and a wider main lobe.
Source kaiser(std::uint64_t length, double beta, DType type, Symmetry symmetry = Symmetry::Symmetric);
/// Flat, with `alpha` of its length in two tapers.
Source tukey(std::uint64_t length, double alpha, DType type, Symmetry symmetry = Symmetry::Symmetric);
/// The sum over k of weights[k] * cos(k * angle), where the angle runs from -pi to pi across the window.
Source general_cosine(std::uint64_t length, const std::vector<double>& weights, DType type,
                      Symmetry symmetry = Symmetry::Symmetric);

}  // namespace treadle::signal
