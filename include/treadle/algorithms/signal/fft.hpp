// The discrete Fourier transform, of any length, in f32 or f64. A complex item is two values: its real and imaginary
// parts.
#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// In points, along the transformed axis.
inline constexpr std::uint64_t longest_fft = 1ULL << 27;

/// Which side of a transform is real, and so has the other halved.
enum class FftKind : std::uint8_t {
  Complex,   ///< `length` real or complex items give as many complex ones.
  FromReal,  ///< `length` real items give the first length / 2 + 1 complex ones.
  ToReal,    ///< The first length / 2 + 1 items of a Hermitian sequence give `length` real ones.
};

/// Transforms along the middle axis of a row-major array of the shape (outer, length, inner).
struct Fft {
  std::uint64_t length = 1;
  std::uint64_t outer = 1;
  std::uint64_t inner = 1;
  FftKind kind = FftKind::Complex;
  bool inverse = false;  ///< The exponent's sign is positive. It does not divide by the length.
  double scale = 1;      ///< Multiplies each result.
};

/// Throws ArgumentError for 0 and UnsupportedError beyond longest_fft, starting with `caller`.
void check_fft_length(std::string_view caller, std::uint64_t length);

/// Gives the sink each result, at its position as the rank. The sink must not write what the source reads.
///
/// A length that fits a workgroup takes one launch and no scratch. A longer one takes up to two copies of the data, and
/// one with a prime factor over 31 takes those of a transform two to three times as long, and one more.
void fft(Stream& stream, const Source& source, const Sink& sink, const Fft& shape);

/// Complex items that lie in a buffer as pairs of parts.
Source complex_source(const Buffer<>& parts);
Sink complex_sink(const Buffer<>& parts);

/// The least length from `target` on with no prime factor over 11, or over 5 if `real`. Those are SciPy's choices.
std::uint64_t next_fast_length(std::uint64_t target, bool real = false);

/// The least even length from `target` on that is 4, 5, 6 or 7 times a power of two. Each length has kernels of its
/// own, so work that may pad its data takes one of these.
std::uint64_t next_common_length(std::uint64_t target);

}  // namespace treadle::signal
