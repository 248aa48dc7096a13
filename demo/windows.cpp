#include <array>
#include <numbers>

#include "kernels.hpp"
#include "measure/timing.hpp"
#include "treadle/algorithms/signal/windows.hpp"
#include "treadle/primitives/transform.hpp"

namespace demo {
namespace {

using td::signal::Symmetry;

struct CosineWindow {
  const char* name;
  td::Source (*make)(std::uint64_t, td::DType, Symmetry);
  Symmetry symmetry;
  std::array<double, 3> weights;  ///< Of 1, cos x and cos 2x.
};

constexpr CosineWindow hann = {"Hann", td::signal::hann, Symmetry::Symmetric, {0.5, -0.5, 0}};
constexpr CosineWindow hamming = {"periodic Hamming", td::signal::hamming, Symmetry::Periodic, {0.54, -0.46, 0}};
constexpr CosineWindow blackman = {"Blackman", td::signal::blackman, Symmetry::Symmetric, {0.42, -0.5, 0.08}};

template <class T>
td::measure::Measurement write_window(td::Stream& stream, const CosineWindow& window, std::size_t length) {
  const td::Buffer<T> output(stream.device(), length);
  const td::Source source = window.make(length, td::dtype_of<T>, window.symmetry);
  const double seconds = td::measure::median_seconds(stream, [&] { td::transform(stream, source, output); });

  const std::size_t period = window.symmetry == Symmetry::Periodic ? length : length - 1;
  const auto expected = [&](std::size_t k) {
    // The nearer end gives the smaller angle, whose rounding is smaller too.
    const double turns = static_cast<double>(std::min(k, period - k)) / static_cast<double>(period);
    const double cosine = std::cos(2 * std::numbers::pi * turns);
    return window.weights[0] + window.weights[1] * cosine + window.weights[2] * (2 * cosine * cosine - 1);
  };
  return {with_type<T>(std::string(window.name) + " window"), length, output.bytes(), seconds,
          first_fault(stream.download(output), expected, {.absolute = sizeof(T) == 4 ? 1e-6 : 1e-15})};
}

}  // namespace

void show_windows(td::Stream& stream, std::size_t length, Table& table) {
  for (const CosineWindow& window : {hann, hamming, blackman}) table.add(write_window<float>(stream, window, length));
  if (stream.device().properties().target.has_f64) table.add(write_window<double>(stream, blackman, length));
}

}  // namespace demo
