#include "ops/signal/filtering/low_pass.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "base/lru_cache.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/windows.hpp"

namespace treadle::ops {

std::vector<double> windowed_sinc(std::int64_t order, std::int64_t rate, std::string_view window,
                                  const std::vector<double>& parameters) {
  // A stream of blocks asks for one design again and again.
  constexpr std::int64_t most_kept_taps = 1 << 16;
  static auto& known = *new LruCache<std::vector<double>>(16);
  Digest key = Digest().add(window).add(order).add(rate);
  for (const double parameter : parameters) key.add(Scalar(parameter).bits);
  if (auto found = known.find(key)) return std::move(*found);

  std::vector<double> taps =
      signal::windows::get_window(window, parameters, order + 1, false, float64, Place::automatic())
          .to_vector<double>();
  for (std::int64_t k = 0; k <= order; ++k) {
    const double angle = std::numbers::pi * static_cast<double>(2 * k - order) / static_cast<double>(2 * rate);
    if (angle != 0) taps[k] *= std::sin(angle) / angle;
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= total;
  return order < most_kept_taps ? known.keep(key, std::move(taps)) : taps;
}

// The analogue poles lie on an ellipse, and the bilinear transform takes them to the plane of z and the zeros to -1.
// The sharpest section comes last, and each passes a constant unchanged.
std::vector<double> chebyshev_sections(std::int64_t order, double ripple, double cutoff) {
  constexpr std::int64_t highest_order = 1024;
  if (order > highest_order) throw UnsupportedError(concat("a Chebyshev filter's order is at most 1024, not ", order));
  const double excess = std::pow(10, ripple / 10) - 1;
  const double spread = std::asinh(1 / std::sqrt(excess)) / static_cast<double>(order);
  std::vector<double> sections;
  for (std::int64_t k = 1 - order % 2; k < order; k += 2) {
    const std::complex<double> turn(spread, std::numbers::pi * static_cast<double>(k) / static_cast<double>(2 * order));
    const std::complex<double> analogue = -std::sinh(turn) * std::tan(std::numbers::pi * cutoff / 2);
    const std::complex<double> pole = (1.0 + analogue) / (1.0 - analogue);
    if (k == 0) {
      const double gain = (1 - pole.real()) / 2;
      sections.insert(sections.end(), {gain, gain, 0, 1, -pole.real(), 0});
    } else {
      // An even order starts at the bottom of a ripple.
      const double gain = std::norm(1.0 - pole) / 4 / (k == 1 ? std::sqrt(1 + excess) : 1);
      sections.insert(sections.end(), {gain, 2 * gain, gain, 1, -2 * pole.real(), std::norm(pole)});
    }
  }
  return sections;
}

}  // namespace treadle::ops
