#include "treadle/algorithms/signal/windows.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "algorithms/signal/roots.hpp"
#include "algorithms/special/functions.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::signal {
namespace {

/// `height` takes a depth, which is 0 at the window's edges and 1 in its middle, and then the parameters.
Source window_of(std::string_view name, std::uint64_t length, DType type, Symmetry symmetry,
                 const std::vector<double>& parameters,
                 const std::function<Value<>(const Value<>&, const Tuple&)>& height) {
  if (!is_float(type)) throw ArgumentError(concat(name, ": a window holds floats, not ", name_of(type)));
  const DType working = size_of(type) < 4 ? DType::F32 : type;
  const Param intervals = Param::uindex(length < 2 ? 0 : length - (symmetry == Symmetry::Symmetric ? 1 : 0));
  const auto given = map_list(parameters, [&](double number) { return Param(float_scalar(number, working)); });
  const auto item = [&](const Value<UIndex>& index) {
    const Tuple numbers = map_list(given, [](const Param& number) { return number.get(); });
    const Value<UIndex> period = intervals.get();
    Value<> value;
    // Mirrored items meet in one integer, and no driver may then round two copies of this code differently.
    strictly(
        [&] { value = height(2 * cast(minimum(index, period - index), working) / cast(period, working), numbers); });
    return cast(select(period == 0, 1, value), type);
  };
  return {length, primitives::FunctionKey(name).with(type, intervals, given).trace({DType::UIndex}, item), false};
}

// Chebyshev's recurrence gives the cosines of the multiples from that of the angle.
Source cosine_window(std::string_view name, std::uint64_t length, const std::vector<double>& weights, DType type,
                     Symmetry symmetry) {
  return window_of(name, length, type, symmetry, weights, [](const Value<>& depth, const Tuple& numbers) {
    const Value<> cosine = -cospi(depth);
    Value<> sum = cast(0, depth.type());
    Value<> previous = cosine;
    Value<> current = cast(1, depth.type());
    for (const Value<>& weight : numbers) {
      sum = sum + weight * current;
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
  return window_of("bartlett", length, type, symmetry, {}, [](const Value<>& depth, const Tuple&) { return depth; });
}

Source kaiser(std::uint64_t length, double beta, DType type, Symmetry symmetry) {
  return window_of("kaiser", length, type, symmetry, {std::abs(beta)}, [](const Value<>& depth, const Tuple& numbers) {
    const Value<>& peak = numbers[0];
    const Value<> x = peak * sqrt(depth * (2 - depth));
    return special::damped_bessel_i(0, x) / special::damped_bessel_i(0, peak) * exp(x - peak);
  });
}

Source tukey(std::uint64_t length, double alpha, DType type, Symmetry symmetry) {
  return window_of("tukey", length, type, symmetry, {std::min(alpha, 1.0)},
                   [](const Value<>& depth, const Tuple& numbers) {
                     const Value<>& taper = numbers[0];
                     return select(depth < taper, 0.5 - 0.5 * cospi(depth / taper), 1);
                   });
}

}  // namespace treadle::signal
