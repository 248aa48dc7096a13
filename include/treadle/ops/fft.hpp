// NumPy's Fourier transforms, of any length up to 2^27. Elementwise work before and after one fuses into it.
//
// f16 is transformed as f32, and integers as the default float. `n` or `sides` crops the input or pads it with zeros.
// `norm` says which direction divides by the length: "backward" or "forward", or "ortho" for both by its root.
#pragma once

#include "treadle/ops/axes.hpp"
#include "treadle/ops/creation.hpp"

namespace treadle::fft {

/// Nothing keeps the input's.
using Length = std::optional<std::int64_t>;
/// One for each axis, where -1 keeps the input's. With no axes given, they are those of the last axes.
using Sides = std::optional<Shape>;

/// The discrete Fourier transform along one axis.
Array fft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");
/// Its inverse.
Array ifft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");
/// The first n / 2 + 1 frequencies of real items.
Array rfft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");
/// `n` is the length of the result, which is even unless it is given.
Array irfft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");
/// The real spectrum of a Hermitian signal, from its first half; and the way back.
Array hfft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");
Array ihfft(const Array& x, Length n = {}, std::int64_t axis = -1, std::string_view norm = "backward");

// The real forms halve the last of the axes.
Array fftn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, std::string_view norm = "backward");
Array ifftn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, std::string_view norm = "backward");
Array rfftn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, std::string_view norm = "backward");
Array irfftn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, std::string_view norm = "backward");

inline Array fft2(const Array& x, const Sides& sides = {}, const Axes& axes = {-2, -1},
                  std::string_view norm = "backward") {
  return fftn(x, sides, axes, norm);
}
inline Array ifft2(const Array& x, const Sides& sides = {}, const Axes& axes = {-2, -1},
                   std::string_view norm = "backward") {
  return ifftn(x, sides, axes, norm);
}
inline Array rfft2(const Array& x, const Sides& sides = {}, const Axes& axes = {-2, -1},
                   std::string_view norm = "backward") {
  return rfftn(x, sides, axes, norm);
}
inline Array irfft2(const Array& x, const Sides& sides = {}, const Axes& axes = {-2, -1},
                    std::string_view norm = "backward") {
  return irfftn(x, sides, axes, norm);
}

/// SciPy's options of the cosine and sine transforms.
struct CosineOptions {
  std::int64_t type = 2;  ///< From 1 to 4.
  std::string_view norm = "backward";
  /// Weights the first or last items so that the matrix is orthogonal. By default it does for the norm "ortho".
  std::optional<bool> orthogonalize{};
};

/// The discrete cosine and sine transforms over some axes, and their inverses. Complex items are transformed by parts.
Array dctn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, const CosineOptions& options = {});
Array idctn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, const CosineOptions& options = {});
Array dstn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, const CosineOptions& options = {});
Array idstn(const Array& x, const Sides& sides = {}, const Axes& axes = {}, const CosineOptions& options = {});

/// The frequency of each result of fft() or rfft(), for samples that are `spacing` apart.
Array fftfreq(std::int64_t n, double spacing = 1, OptionalType type = {}, const Place& place = {});
Array rfftfreq(std::int64_t n, double spacing = 1, OptionalType type = {}, const Place& place = {});

/// Moves frequency 0 to the middle, and back.
Array fftshift(const Array& x, const Axes& axes = {});
Array ifftshift(const Array& x, const Axes& axes = {});

/// The least length from `target` on with no prime factor over 11, or over 5 if `real`.
std::int64_t next_fast_len(std::int64_t target, bool real = false);

}  // namespace treadle::fft
