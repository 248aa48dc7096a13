#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/fft.hpp"
#include "treadle/ops/manipulation.hpp"

namespace treadle::fft {
namespace {

using signal::FftKind;

/// One of the public functions.
struct Transform {
  std::string_view name;
  FftKind kind;
  bool inverse;
  std::string_view norm;

  double scale(std::int64_t length) const { return ops::transform_scale(name, norm, inverse, length); }

  Array along(const Array& x, Length n, std::int64_t given_axis) const {
    const std::size_t axis = resolve_axis(name, given_axis, x.ndim());
    if (kind == FftKind::FromReal && x.dtype().is_complex)
      throw TypeError(concat(name, ": takes real numbers, not ", x.dtype().name()));
    Shape shape = x.shape();
    const std::int64_t length = n.value_or(kind == FftKind::ToReal ? 2 * (shape[axis] - 1) : shape[axis]);
    signal::check_fft_length(name, std::max<std::int64_t>(length, 0));
    const Array input = ops::resized(ops::as_samples(x), axis, kind == FftKind::ToReal ? length / 2 + 1 : length);
    shape[axis] = kind == FftKind::FromReal ? length / 2 + 1 : length;
    const signal::Fft job = {.length = static_cast<std::uint64_t>(length),
                             .outer = ops::items_between(shape, 0, axis),
                             .inner = ops::items_between(shape, axis + 1, shape.size()),
                             .kind = kind,
                             .inverse = inverse,
                             .scale = scale(length)};
    const auto work = [job](Stream& stream, const StageData& data) {
      signal::fft(stream, data.sources[0], data.sink.value(), job);
    };
    return run_stage({.name = std::string(name),
                      .sources = {{input}},
                      .outputs = {{shape, {input.dtype().part, kind != FftKind::ToReal}}},
                      .work = work,
                      .writes_to_sink = true,
                      .own_bindings = 4,
                      .passes = std::log2(static_cast<double>(length)) + 1,
                      .is_bounded = true})[0];
  }

  Array over(Array x, const Sides& sides, const Axes& given_axes) const {
    const std::vector<std::size_t> axes = ops::transformed_axes(name, x.ndim(), sides, given_axes);
    if (axes.empty()) {
      if (kind != FftKind::Complex) throw ArgumentError(concat(name, ": needs at least one axis"));
      scale(1);
      x = ops::as_samples(x);
      return astype(x, {x.dtype().part, true});
    }
    const auto apply = [&](std::size_t k) {
      const Transform step = {name, k + 1 == axes.size() ? kind : FftKind::Complex, inverse, norm};
      Length n;
      if (sides) n = (*sides)[k] == -1 ? x.shape()[axes[k]] : (*sides)[k];
      x = step.along(x, n, static_cast<std::int64_t>(axes[k]));
    };
    // The real axis comes first on the way from real numbers, and last on the way back.
    for (std::size_t k = 0; k < axes.size(); ++k) apply(kind == FftKind::ToReal ? k : axes.size() - 1 - k);
    return x;
  }
};

Array frequencies(std::string_view name, std::int64_t n, bool one_sided, double spacing, OptionalType type,
                  const Place& place) {
  if (n < 1) throw ArgumentError(concat(name, ": n must be positive, not ", n));
  const ItemType result = type.value_or(place.default_float());
  if (!is_float(result.part) || result.is_complex)
    throw TypeError(concat(name, ": frequencies are real floats, not ", result.name()));
  Array cycles = arange(0, one_sided ? n / 2 + 1 : n, 1, int64, place);
  if (!one_sided) cycles = where(cycles < (n + 1) / 2, cycles, cycles - n);
  return astype(astype(cycles, place.default_float()) * (1 / (static_cast<double>(n) * spacing)), result);
}

Array shifted(std::string_view name, const Array& x, const Axes& axes, std::int64_t direction) {
  const auto half = [&](std::size_t axis) { return direction * (x.shape()[axis] / 2); };
  const std::vector<std::size_t> listed = axes.resolve_with_repeats(name, x.ndim());
  return listed.empty() ? x : roll(x, map_list(listed, half), Shape(listed.begin(), listed.end()));
}

}  // namespace

Array fft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"fft", FftKind::Complex, false, norm}.along(x, n, axis);
}
Array ifft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"ifft", FftKind::Complex, true, norm}.along(x, n, axis);
}
Array rfft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"rfft", FftKind::FromReal, false, norm}.along(x, n, axis);
}
Array irfft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"irfft", FftKind::ToReal, true, norm}.along(x, n, axis);
}
Array hfft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"hfft", FftKind::ToReal, false, norm}.along(x, n, axis);
}
Array ihfft(const Array& x, Length n, std::int64_t axis, std::string_view norm) {
  return Transform{"ihfft", FftKind::FromReal, true, norm}.along(x, n, axis);
}

Array fftn(const Array& x, const Sides& sides, const Axes& axes, std::string_view norm) {
  return Transform{"fftn", FftKind::Complex, false, norm}.over(x, sides, axes);
}
Array ifftn(const Array& x, const Sides& sides, const Axes& axes, std::string_view norm) {
  return Transform{"ifftn", FftKind::Complex, true, norm}.over(x, sides, axes);
}
Array rfftn(const Array& x, const Sides& sides, const Axes& axes, std::string_view norm) {
  return Transform{"rfftn", FftKind::FromReal, false, norm}.over(x, sides, axes);
}
Array irfftn(const Array& x, const Sides& sides, const Axes& axes, std::string_view norm) {
  return Transform{"irfftn", FftKind::ToReal, true, norm}.over(x, sides, axes);
}

Array fftfreq(std::int64_t n, double spacing, OptionalType type, const Place& place) {
  return frequencies("fftfreq", n, false, spacing, type, place);
}
Array rfftfreq(std::int64_t n, double spacing, OptionalType type, const Place& place) {
  return frequencies("rfftfreq", n, true, spacing, type, place);
}

Array fftshift(const Array& x, const Axes& axes) { return shifted("fftshift", x, axes, 1); }
Array ifftshift(const Array& x, const Axes& axes) { return shifted("ifftshift", x, axes, -1); }

std::int64_t next_fast_len(std::int64_t target, bool real) {
  if (target < 0) throw ArgumentError(concat("next_fast_len: the target is negative: ", target));
  return static_cast<std::int64_t>(signal::next_fast_length(target, real));
}

}  // namespace treadle::fft
