// Chunks are forced on, so that a device with few cores takes the path of one with many.
#include <complex>
#include <numbers>
#include <random>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace recursive_filter_test {
namespace {

using td::signal::Cascade;
using Point = std::complex<double>;
using Polynomial = std::vector<double>;

constexpr double pi = std::numbers::pi;
constexpr unsigned design_order = 4;

DEVICE_SUITE(RecursiveFilter);

enum class Family : std::uint8_t { Butterworth, Chebyshev, Elliptic };

/// Jacobi's sn, up to scale, as the quotient of two theta series with a nome of 0.05.
Point elliptic_sine(Point angle) {
  Point odd;
  Point even = -1;
  for (int n = 0; n < 8; ++n) {
    odd += std::pow(-1, n) * 2 * std::pow(0.05, (n + 0.5) * (n + 0.5)) * std::sin((2.0 * n + 1) * angle);
    even += std::pow(-1, n) * 2 * std::pow(0.05, n * n) * std::cos(2.0 * n * angle);
  }
  return odd / even;
}

/// 1 / zero and the pole of the analog low-pass prototype, for one of its conjugate pairs.
std::pair<Point, Point> prototype(Family family, unsigned pair) {
  const Point j(0, 1);
  const double angle = pi * (2 * pair + 1) / (2 * design_order);
  const Point off_axis(angle, 0.35);  // Its distance sets the ripple, to about 1 dB.
  if (family == Family::Butterworth) return {0, j * std::polar(1.0, angle)};
  if (family == Family::Chebyshev) return {0, j * std::sin(off_axis)};
  return {j * elliptic_sine(angle), j * elliptic_sine(off_axis)};
}

Polynomial times(const Polynomial& a, const Polynomial& b) {
  Polynomial product(a.size() + b.size() - 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < b.size(); ++k) product[i + k] += a[i] * b[k];
  }
  return product;
}

/// By the bilinear transform, as sections or multiplied out.
Cascade design(Family family, double cutoff, bool is_high_pass, bool in_sections) {
  const auto quadratic = [&](Point top, Point bottom) {
    const Point root = is_high_pass ? (top + cutoff * bottom) / (top - cutoff * bottom)
                                    : (bottom + cutoff * top) / (bottom - cutoff * top);
    return Polynomial{1, -2 * root.real(), std::norm(root)};
  };
  Cascade cascade = {.order = in_sections ? 2 : design_order};
  Polynomial b = {1};
  Polynomial a = {1};
  for (unsigned pair = 0; pair < design_order / 2; ++pair) {
    const auto [inverse_zero, pole] = prototype(family, pair);
    b = times(b, quadratic(1, inverse_zero));
    a = times(a, quadratic(pole, 1));
    if (b.size() <= cascade.order) continue;
    b.insert(b.end(), a.begin() + 1, a.end());
    for (const double coefficient : b) cascade.coefficients.push_back({coefficient});
    b = a = {1};
  }
  return cascade;
}

/// In the precision of Wide, with the coefficients rounded to T.
template <class Wide, class T>
std::vector<Wide> serially(const Cascade& cascade, const std::vector<T>& samples) {
  std::vector<Wide> signal(samples.begin(), samples.end());
  const std::size_t order = cascade.order;
  for (std::size_t first = 0; first < cascade.coefficients.size(); first += 2 * order + 1) {
    const auto factor = [&](std::size_t k) -> Wide { return static_cast<T>(cascade.coefficients[first + k].real); };
    std::vector<Wide> z(order + 1);
    for (Wide& x : signal) {
      const Wide y = z[0] + factor(0) * x;
      for (std::size_t k = 1; k <= order; ++k) z[k - 1] = z[k] + factor(k) * x - factor(order + k) * y;
      x = y;
    }
  }
  return signal;
}

/// NaN counts as an infinite error.
template <class T>
long double largest_error(const std::vector<T>& results, const std::vector<long double>& exact) {
  long double largest = 0;
  for (std::size_t k = 0; k < exact.size(); ++k)
    largest = std::max(largest, std::isnan(results[k]) ? HUGE_VALL : std::abs(results[k] - exact[k]));
  return largest;
}

template <class T>
std::vector<T> in_chunks(td::Stream& stream, const Cascade& cascade, const std::vector<T>& samples) {
  const td::Buffer<T> results(stream.device(), samples.size());
  const td::Buffer<T> after(stream.device(), cascade.states());
  td::signal::recursive_filter(stream, cascade, stream.upload(samples), 1, results,
                               stream.upload(std::vector<T>(cascade.states())), after, {.chunk = 64});
  return stream.download(results);
}

template <class T>
void sweep_designs(td::Stream& stream, bool in_sections) {
  std::mt19937 generator(5);
  std::uniform_real_distribution<double> uniform(0, 1);
  std::vector<T> samples(6000);
  // Below this cutoff, rounding the coefficients moves the poles out of the unit circle.
  const double lowest = 3 * std::pow(std::numeric_limits<T>::epsilon(), in_sections ? 0.5 : 0.25);
  for (unsigned trial = 0; trial < 18; ++trial) {
    const double cutoff = std::pow(lowest, uniform(generator));
    for (T& x : samples) x = static_cast<T>(uniform(generator) - 0.5 + (trial < 12 ? 0 : 100));
    const Cascade cascade = design(static_cast<Family>(trial % 3), cutoff, trial % 2 == 1, in_sections);
    const std::vector<long double> exact = serially<long double>(cascade, samples);
    const long double serial_error = largest_error(serially<T>(cascade, samples), exact);
    ASSERT_TRUE(std::isfinite(serial_error));
    EXPECT_LE(largest_error(in_chunks(stream, cascade, samples), exact), 8 * serial_error)
        << "trial " << trial << ", cutoff " << cutoff << ", " << sizeof(T) << " bytes, sections " << in_sections;
  }
}

TEST_P(RecursiveFilter, ClassicDesignsAreAsAccurateInChunksAsSerially) {
  for (const bool in_sections : {false, true}) {
    sweep_designs<float>(stream, in_sections);
    if (target.has_f64) sweep_designs<double>(stream, in_sections);
  }
}

TEST_P(RecursiveFilter, AnInfinityOutlastsTheFiltersMemory) {
  std::vector<float> samples(3000);
  samples[100] = std::numeric_limits<float>::infinity();
  const Cascade alternating = {1, {{1}, {-1}, {0.5}}};
  EXPECT_EQ(in_chunks(stream, alternating, samples), serially<float>(alternating, samples));
}

TEST_P(RecursiveFilter, ARowThatCannotBeCutOutlastsLimitsOnLoops) {
  // An unstable filter stays at rest until it is struck.
  std::vector<float> samples(GetParam().starts_with("interpreter") ? 40'000 : 1'100'000);
  samples[samples.size() - 20] = 1;
  const Cascade unstable = {1, {{1}, {0}, {-3}}};
  EXPECT_EQ(in_chunks(stream, unstable, samples), serially<float>(unstable, samples));
}

TEST_P(RecursiveFilter, AChunkThatIsNoPowerOfTwoIsRefused) {
  const td::Buffer<float> samples(device, 100);
  const td::Buffer<float> state(device, 1);
  EXPECT_TRUE(support::throws<td::ArgumentError>("power of two", [&] {
    td::signal::recursive_filter(stream, {1, {{1}, {0}, {0}}}, samples, 1, samples, state, state, {.chunk = 48});
  }));
}

}  // namespace
}  // namespace recursive_filter_test
