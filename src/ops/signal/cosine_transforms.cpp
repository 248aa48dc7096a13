// Each cosine transform is an FFT with a permutation and twiddles on either side, and each sine transform but the first
// is a cosine transform between a reversal and alternating signs.
#include <cmath>
#include <numbers>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::fft {
namespace {

/// The unscaled transforms of real lines of one length, along one axis.
class CosineLines {
 public:
  CosineLines(const Array& x, std::size_t axis)
      : axis_(axis), ndim_(x.ndim()), n_(x.shape()[axis]), type_(x.dtype()), place_(x.place()) {}

  Array cosine(const Array& x, std::int64_t type, bool is_orthogonal) const {
    const double weight = is_orthogonal ? std::numbers::sqrt2 : 1;
    if (type == 1) return ends_times(first_type(ends_times(x, weight, true)), 1 / weight, true);
    if (type == 2) return ends_times(second_type(x), 1 / weight, false);
    if (type == 3) return third_type(ends_times(x, weight, false));
    return n_ % 2 == 0 ? even_fourth_type(x) : odd_fourth_type(x);
  }

  Array sine(const Array& x, std::int64_t type, bool is_orthogonal) const {
    if (type == 1)
      return -2 * imag(ops::sliced(rfft(ops::padded_along(x, axis_, 1, n_ + 1), {}, axis()), axis_, {1, n_ + 1}));
    if (type == 2) return flip(cosine(alternated(x), type, is_orthogonal), axis_);
    return alternated(cosine(flip(x, axis_), type, is_orthogonal));
  }

 private:
  using Number = const Value<>&;

  std::int64_t axis() const { return static_cast<std::int64_t>(axis_); }
  Array indices(std::int64_t count) const { return positions({count}, place_); }
  Array laid(const Array& vector) const { return ops::along_axis(vector, axis_, ndim_); }
  Array gathered(const Array& x, const Array& from) const { return ops::take_unchecked(x, from, axis_); }

  Array is_odd() const {
    static const Formula odd("dct", [](Number k) { return (k & 1) != 0; });
    return laid(odd(indices(n_)));
  }
  Array alternated(const Array& x) const { return where(is_odd(), -x, x); }

  Array ends_times(const Array& x, double factor, bool both) const {
    static const Formula is_end("dct", [](Number k, Number last) { return k == 0 || k == last; });
    return factor == 1 ? x : where(laid(is_end(indices(n_), index_constant(both ? n_ - 1 : 0))), x * factor, x);
  }

  /// exp(-pi i (step * k + first) / n) for each k below `count`.
  Array twiddles(std::int64_t count, double step, double first) const {
    static const Formula turned("twiddle",
                                [](Number half_turns) { return Tuple{cospi(half_turns), -sinpi(half_turns)}; });
    return laid(turned((ops::numbered(count, type_, place_) * step + first) / n_));
  }

  Array first_type(const Array& x) const {
    return real(rfft(ops::padded_along(x, axis_, 0, n_ - 2, "reflect"), {}, axis()));
  }

  // Makhoul's method: the even items, and then the odd ones backwards. Each frequency gives two results.
  Array second_type(const Array& x) const {
    static const Formula shuffled("dct", [](Number k, Number n) { return select(2 * k < n, 2 * k, 2 * (n - k) - 1); });
    static const Formula mirrored("dct", [](Number k, Number n) { return minimum(k, n - k); });
    static const Formula is_low("dct", [](Number k, Number n) { return 2 * k <= n; });
    const Array k = indices(n_);
    const Array n = index_constant(n_);
    const Array z =
        gathered(rfft(gathered(x, shuffled(k, n)), {}, axis()) * twiddles(n_ / 2 + 1, 0.5, 0), mirrored(k, n));
    return 2 * where(laid(is_low(k, n)), real(z), -imag(z));
  }

  Array third_type(const Array& x) const {
    static const Formula unshuffled("dct",
                                    [](Number k, Number n) { return select((k & 1) == 0, k / 2, n - 1 - k / 2); });
    const std::int64_t half = n_ / 2 + 1;
    const Array high = ops::padded_along(ops::sliced(flip(x, axis_), axis_, {0, half - 1}), axis_, 1, 0);
    const Array spectrum = make_complex(ops::sliced(x, axis_, {0, half}), -high) * twiddles(half, -0.5, 0);
    return gathered(irfft(spectrum, n_, axis(), "forward"), unshuffled(indices(n_), index_constant(n_)));
  }

  // The even items and the reversed odd ones are the parts of half as many complex points.
  Array even_fourth_type(const Array& x) const {
    static const Formula paired("dct", [](Number k, Number n) { return select((k & 1) == 0, k, n - 1 - k) / 2; });
    const Array points = make_complex(ops::sliced(x, axis_, {.step = 2}), ops::sliced(x, axis_, {.step = -2}));
    const Array spectrum = fft(points * twiddles(n_ / 2, 1, 0.25), {}, axis()) * twiddles(n_ / 2, 1, 0);
    const Array z = gathered(spectrum, paired(indices(n_), index_constant(n_)));
    return 2 * where(is_odd(), -imag(z), real(z));
  }

  Array odd_fourth_type(const Array& x) const {
    const Array spectrum = ops::sliced(fft(x * twiddles(n_, 0.5, 0), 2 * n_, axis()), axis_, {0, n_});
    return 2 * real(spectrum * twiddles(n_, 0.5, 0.25));
  }

  std::size_t axis_;
  std::size_t ndim_;
  std::int64_t n_;
  ItemType type_;
  Place place_;
};

/// One of the public functions.
struct CosineTransform {
  std::string_view name;
  bool is_sine;
  bool inverse;
  CosineOptions options;

  Array along(const Array& x, std::size_t axis) const {
    if (x.dtype().is_complex) return make_complex(along(real(x), axis), along(imag(x), axis));
    const std::int64_t n = x.shape()[axis];
    const std::int64_t period = options.type != 1 ? 2 * n : 2 * (n + (is_sine ? 1 : -1));
    if (n < 1 || period < 1) throw ArgumentError(concat(name, ": ", n, " points are too few for type ", options.type));
    const double scale = ops::transform_scale(name, options.norm, inverse, period);
    // Types 2 and 3 are each other's inverses, and the others their own.
    const std::int64_t type = inverse && (options.type == 2 || options.type == 3) ? 5 - options.type : options.type;
    const bool is_orthogonal = options.orthogonalize.value_or(options.norm == "ortho");
    const CosineLines lines(x, axis);
    const Array result = is_sine ? lines.sine(x, type, is_orthogonal) : lines.cosine(x, type, is_orthogonal);
    return scale == 1 ? result : result * scale;
  }

  Array over(const Array& x, const Sides& sides, const Axes& axes) const {
    if (options.type < 1 || options.type > 4)
      throw ArgumentError(concat(name, ": the type is from 1 to 4, not ", options.type));
    Array result = ops::as_samples(x);
    const std::vector<std::size_t> listed = ops::transformed_axes(name, x.ndim(), sides, axes);
    for (std::size_t k = 0; k < listed.size(); ++k) {
      if (sides && (*sides)[k] != -1) result = ops::resized(result, listed[k], std::max<std::int64_t>((*sides)[k], 0));
      result = along(result, listed[k]);
    }
    return result;
  }
};

}  // namespace

Array dctn(const Array& x, const Sides& sides, const Axes& axes, const CosineOptions& options) {
  return CosineTransform{"dct", false, false, options}.over(x, sides, axes);
}
Array idctn(const Array& x, const Sides& sides, const Axes& axes, const CosineOptions& options) {
  return CosineTransform{"idct", false, true, options}.over(x, sides, axes);
}
Array dstn(const Array& x, const Sides& sides, const Axes& axes, const CosineOptions& options) {
  return CosineTransform{"dst", true, false, options}.over(x, sides, axes);
}
Array idstn(const Array& x, const Sides& sides, const Axes& axes, const CosineOptions& options) {
  return CosineTransform{"idst", true, true, options}.over(x, sides, axes);
}

}  // namespace treadle::fft
