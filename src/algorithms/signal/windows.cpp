#include "treadle/algorithms/signal/windows.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "algorithms/signal/roots.hpp"
#include "algorithms/special/functions.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::signal {
namespace {

/// `height` takes a depth, which is 0 at the window's edges and 1 in its middle.
Source window_of(std::string_view name, std::uint64_t length, DType type, Symmetry symmetry,
                 const std::function<Value<>(const Value<>&)>& height) {
  if (!is_float(type)) throw ArgumentError(concat(name, ": a window holds floats, not ", name_of(type)));
  const DType working = size_of(type) < 4 ? DType::F32 : type;
  const Param intervals = Param::index(length < 2 ? 0 : length - (symmetry == Symmetry::Symmetric ? 1 : 0));
  return Source::generate(length, [&](const Value<Index>& index) {
    const Value<Index> period = intervals.get();
    Value<> value;
    // Mirrored items meet in one integer, and no driver may then round two copies of this code differently.
    strictly([&] { value = height(2 * cast(minimum(index, period - index), working) / cast(period, working)); });
    return cast(select(period == 0, 1, value), type);
  });
}

// Chebyshev's recurrence gives the cosines of the multiples from that of the angle.
Source cosine_window(std::string_view name, std::uint64_t length, const std::vector<double>& weights, DType type,
                     Symmetry symmetry) {
  return window_of(name, length, type, symmetry, [&](const Value<>& depth) {
    const Value<> cosine = -cospi(depth);
    Value<> sum = cast(0, depth.type());
    Value<> previous = cosine;
    Value<> current = cast(1, depth.type());
    for (const double weight : weights) {
      sum = sum + float_param(weight, depth.type()) * current;
      previous = std::exchange(current, 2 * cosine * current - previous);
    }
    return sum;
  });
}

}  // namespace

Source hann(std::uint64_t length, DType type, Symmetry symmetry) {
  return cosine_window("hann", length, {0.5, 0.5}, type, symmetry);
}

Source hamming(std::uint64_t length, DType type, Symmetry symmetry) {
  return cosine_window("hamming", length, {0.54, 0.46}, type, symmetry);
}

Source blackman(std::uint64_t length, DType type, Symmetry symmetry) {
  return cosine_window("blackman", length, {0.42, 0.5, 0.08}, type, symmetry);
}

Source general_cosine(std::uint64_t length, const std::vector<double>& weights, DType type, Symmetry symmetry) {
  return cosine_window("general_cosine", length, weights, type, symmetry);
}

Source bartlett(std::uint64_t length, DType type, Symmetry symmetry) {
  return window_of("bartlett", length, type, symmetry, [](const Value<>& depth) { return depth; });
}

Source kaiser(std::uint64_t length, double beta, DType type, Symmetry symmetry) {
  return window_of("kaiser", length, type, symmetry, [&](const Value<>& depth) {
    const Value<> peak = float_param(std::abs(beta), depth.type());
    const Value<> x = peak * sqrt(depth * (2 - depth));
    return special::damped_bessel_i(0, x) / special::damped_bessel_i(0, peak) * exp(x - peak);
  });
}

Source tukey(std::uint64_t length, double alpha, DType type, Symmetry symmetry) {
  return window_of("tukey", length, type, symmetry, [&](const Value<>& depth) {
    const Value<> taper = float_param(std::min(alpha, 1.0), depth.type());
    return select(depth < taper, 0.5 - 0.5 * cospi(depth / taper), 1);
  });
}

}  // namespace treadle::signal
