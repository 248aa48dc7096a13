// The convolutions of NumPy and SciPy, which differ in the part of the full result that each mode takes.
#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/signal/convolution.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle {
namespace {

/// Where "same" starts when the second array's side is even, and so has no middle.
enum class Centre : std::uint8_t { Early, Late };

/// Two arrays of one type, and the wanted part of their convolution.
struct Operands {
  Operands(std::string_view name, const Array& first, const Array& second)
      : name(name), a(astype(first, result_type(first, second))), b(astype(second, a.dtype())) {
    if (a.ndim() != b.ndim()) refuse("have different numbers of axes");
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw ArgumentError(
        concat(name, ": the shapes ", shape_text(a.shape()), " and ", shape_text(b.shape()), " ", problem));
  }

  std::vector<std::size_t> all_axes() const { return Axes().resolve(name, a.ndim()); }

  ops::Crop crop(std::string_view mode, const std::vector<std::size_t>& axes, Centre centre = Centre::Early) const {
    if (mode != "full" && mode != "same" && mode != "valid")
      throw ArgumentError(concat(name, ": mode is 'full', 'same' or 'valid', not '", mode, "'"));
    if (a.size() == 0 || b.size() == 0) refuse("include an empty one");
    ops::Crop crop;
    bool a_covers = true;
    bool b_covers = true;
    for (std::size_t axis = 0; axis < a.ndim(); ++axis) {
      const std::int64_t own = a.shape()[axis];
      const std::int64_t other = b.shape()[axis];
      const bool slides = std::ranges::count(axes, axis) != 0;
      if (!slides && own != other && own != 1 && other != 1) refuse("do not broadcast along the other axes");
      const std::int64_t full = slides ? own + other - 1 : std::max(own, other);
      std::int64_t size = mode == "same" ? own : full;
      if (mode == "valid" && slides) size = std::abs(own - other) + 1;
      crop.size.push_back(size);
      crop.start.push_back((full - size + (centre == Centre::Late ? 1 : 0)) / 2);
      a_covers = a_covers && (!slides || own >= other);
      b_covers = b_covers && (!slides || other >= own);
    }
    if (mode == "valid" && !a_covers && !b_covers) refuse("do not suit 'valid', where one must cover the other");
    return crop;
  }

  Array convolved(std::string_view mode, std::string_view method, Centre centre = Centre::Early) const {
    if (method != "auto" && method != "direct" && method != "fft")
      throw ArgumentError(concat(name, ": method is 'auto', 'direct' or 'fft', not '", method, "'"));
    const ops::Crop part = crop(mode, all_axes(), centre);
    if (a.ndim() == 0) return a * b;
    const bool holds_floats = is_float(a.dtype().part);
    if (method == "auto" && holds_floats && ops::is_fft_faster(a, b, part))
      return astype(ops::convolved_by_fft_as_directly(a, b, part), a.dtype());
    if (method == "fft") {
      const Array result = ops::convolved_by_fft(a, b, part, all_axes());
      // Through int64 a result that is too large wraps, as a direct one does.
      return astype(holds_floats ? result : astype(rint(result), int64), a.dtype());
    }
    return a.size() >= b.size() ? ops::convolved_directly(a, b, part) : ops::convolved_directly(b, a, part);
  }

  std::string_view name;
  Array a;
  Array b;
};

Array mirrored(const Array& x) { return flip(x.dtype().is_complex ? conj(x) : x); }

Array convolve_vectors(std::string_view name, const Array& a, const Array& v, std::string_view mode,
                       Centre if_swapped) {
  if (a.ndim() > 1 || v.ndim() > 1)
    throw ArgumentError(concat(name, ": takes arrays of one axis; signal's ", name, " takes more"));
  // As in NumPy, a NaN or a huge sample must reach only the sums that it is in.
  if (a.size() >= v.size()) return Operands(name, ravel(a), ravel(v)).convolved(mode, "direct");
  return Operands(name, ravel(v), ravel(a)).convolved(mode, "direct", if_swapped);
}

Array convolve_matrices(const Operands& both, std::string_view mode, std::string_view boundary, const Array& fill,
                        Centre centre) {
  if (both.a.ndim() != 2) both.refuse("are not those of matrices");
  if (boundary != "fill" && boundary != "wrap" && boundary != "symm")
    throw ArgumentError(concat(both.name, ": boundary is 'fill', 'wrap' or 'symm', not '", boundary, "'"));
  if (fill.size() != 1) throw ArgumentError(concat(both.name, ": the fill value must be one number"));
  if (mode == "valid") return both.convolved(mode, "direct");
  const std::string_view extension = boundary == "symm" ? "symmetric" : "wrap";
  return ops::convolved_directly(both.a, both.b, both.crop(mode, both.all_axes(), centre),
                                 boundary == "fill" ? "constant" : extension, fill);
}

Array convolve_floats(std::string_view name, const Array& a, const Array& b, std::string_view mode, const Axes& axes,
                      decltype(ops::convolved_by_fft) method) {
  // Integers become the default float, whatever the other array holds.
  const auto floats = [](const Array& x) { return is_float(x.dtype().part) ? x : ops::as_samples(x); };
  const Operands both(name, floats(a), floats(b));
  if (a.size() == 0 || b.size() == 0) return ravel(ops::as_samples(a.size() == 0 ? both.a : both.b));
  std::vector<std::size_t> sliding = axes.resolve(name, a.ndim());
  if (sliding.empty() && !axes.is_all()) throw ArgumentError(concat(name, ": axes is empty"));
  std::erase_if(sliding, [&](std::size_t axis) { return a.shape()[axis] == 1 || b.shape()[axis] == 1; });
  return method(both.a, both.b, both.crop(mode, sliding), sliding);
}

}  // namespace

Array convolve(const Array& a, const Array& v, std::string_view mode) {
  return convolve_vectors("convolve", a, v, mode, Centre::Early);
}

Array correlate(const Array& a, const Array& v, std::string_view mode) {
  return convolve_vectors("correlate", a, mirrored(v), mode, Centre::Late);
}

namespace signal {

Array convolve(const Array& a, const Array& b, std::string_view mode, std::string_view method) {
  return Operands("convolve", a, b).convolved(mode, method);
}

Array correlate(const Array& a, const Array& b, std::string_view mode, std::string_view method) {
  return Operands("correlate", a, mirrored(b)).convolved(mode, method);
}

Array fftconvolve(const Array& a, const Array& b, std::string_view mode, const Axes& axes) {
  return convolve_floats("fftconvolve", a, b, mode, axes, ops::convolved_by_fft);
}

Array oaconvolve(const Array& a, const Array& b, std::string_view mode, const Axes& axes) {
  return convolve_floats("oaconvolve", a, b, mode, axes, ops::convolved_in_blocks);
}

Array convolve2d(const Array& a, const Array& b, std::string_view mode, std::string_view boundary, const Array& fill) {
  return convolve_matrices({"convolve2d", a, b}, mode, boundary, fill, Centre::Early);
}

Array correlate2d(const Array& a, const Array& b, std::string_view mode, std::string_view boundary, const Array& fill) {
  return convolve_matrices({"correlate2d", a, mirrored(b)}, mode, boundary, fill, Centre::Late);
}

}  // namespace signal
}  // namespace treadle
