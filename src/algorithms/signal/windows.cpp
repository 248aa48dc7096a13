#include "treadle/algorithms/signal/windows.hpp"

#include <array>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::signal {
namespace {

/// The sum over k of weights[k] * cos(k * angle), where the angle runs from -pi to pi across the window.
struct CosineWindow {
  std::string_view name;
  std::array<double, 3> weights;
};

constexpr CosineWindow hann_window = {"hann", {0.5, 0.5}};
constexpr CosineWindow hamming_window = {"hamming", {0.54, 0.46}};
constexpr CosineWindow blackman_window = {"blackman", {0.42, 0.5, 0.08}};

// Chebyshev's recurrence gives the cosines of the multiples from that of the angle.
Value<> sum_of_cosines(std::span<const double> weights, const Value<>& cosine) {
  Value<> sum = cast(weights[0], cosine.type());
  Value<> previous = cast(1, cosine.type());
  Value<> current = cosine;
  for (const double weight : weights.subspan(1)) {
    if (weight != 0) sum = sum + weight * current;
    previous = std::exchange(current, 2 * cosine * current - previous);
  }
  return sum;
}

Source general_cosine(const CosineWindow& window, std::uint64_t length, DType type, Symmetry symmetry) {
  if (!is_float(type)) throw ArgumentError(concat(window.name, ": a window holds floats, not ", name_of(type)));
  const DType working = size_of(type) < 4 ? DType::F32 : type;
  const Param intervals = Param::index(length < 2 ? 0 : length - (symmetry == Symmetry::Symmetric ? 1 : 0));
  return Source::generate(length, [&](const Value<Index>& index) {
    const Value<Index> period = intervals.get();
    Value<> value;
    // Mirrored items meet in one integer, and no driver may then round two copies of this code differently.
    strictly([&] {
      const Value<> from_edge = cast(minimum(index, period - index), working);
      value = sum_of_cosines(window.weights, -cospi(2 * from_edge / cast(period, working)));
    });
    return cast(select(period == 0, 1, value), type);
  });
}

}  // namespace

Source hann(std::uint64_t length, DType type, Symmetry symmetry) {
  return general_cosine(hann_window, length, type, symmetry);
}

Source hamming(std::uint64_t length, DType type, Symmetry symmetry) {
  return general_cosine(hamming_window, length, type, symmetry);
}

Source blackman(std::uint64_t length, DType type, Symmetry symmetry) {
  return general_cosine(blackman_window, length, type, symmetry);
}

}  // namespace treadle::signal
