// Standard WebGPU has no f64, so these hold its emulation to the host's doubles.
#include <random>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace image_test {
namespace {

using td::image::Summation;

DEVICE_SUITE(Image);

constexpr std::size_t taps = 5;

/// Five weights over a line that wraps.
template <class T>
std::vector<T> on_device(td::Stream& stream, const std::vector<T>& items, const std::vector<double>& weights,
                         Summation summation, double divisor = 1) {
  const td::Buffer<T> results(stream.device(), items.size());
  td::image::correlate(stream, stream.upload(items),
                       {.axes = {{items.size(), taps, 0}},
                        .weights = stream.upload(weights),
                        .boundary = td::image::Boundary::Wrap,
                        .summation = summation,
                        .divisor = divisor},
                       results);
  return stream.download(results);
}

TEST_P(Image, SumsOfIntegersRoundAsTheHostsDoublesDo) {
  // Results this large show every bit of the double that they were cast from.
  std::mt19937_64 generator(1);
  std::vector<std::int64_t> items(600);
  for (std::int64_t& item : items) item = static_cast<std::int64_t>(generator()) >> (2 + generator() % 12);
  std::fill_n(items.begin(), 8, items[9]);
  const std::vector<double> weights = {0.1, -1.0 / 3, 1e-9, 0.7, -0.4666666666};
  std::vector<std::int64_t> in_order;
  std::vector<std::int64_t> in_pairs;
  for (std::size_t k = 0; k < items.size(); ++k) {
    const auto item = [&](std::size_t tap) { return static_cast<double>(items[(k + tap) % items.size()]); };
    double sum = 0;
    for (std::size_t tap = 0; tap < taps; ++tap) sum += item(tap) * weights[tap];
    in_order.push_back(static_cast<std::int64_t>(sum / 3));
    sum = item(2) * weights[2];
    for (std::size_t tap = 0; tap < 2; ++tap) sum += (item(tap) - item(4 - tap)) * weights[tap];
    in_pairs.push_back(static_cast<std::int64_t>(sum));
  }
  EXPECT_EQ(on_device(stream, items, weights, Summation::InOrder, 3), in_order);
  EXPECT_EQ(on_device(stream, items, weights, Summation::Antisymmetric), in_pairs);
}

TEST_P(Image, ASumBeyond64BitsSaturatesAndNanGivesZero) {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::vector<std::int64_t> items = {1, -1, 0};
  const double infinity = std::numeric_limits<double>::infinity();
  for (const double weight : {1e19, 1e300, infinity}) {
    EXPECT_EQ(on_device(stream, items, {weight, 0, 0, 0, 0}, Summation::InOrder, 0.5),
              (std::vector<std::int64_t>{Limits::max(), Limits::min(), 0}));
  }
  EXPECT_EQ(on_device(stream, items, {infinity, 0, 0, -infinity, 0}, Summation::InOrder, 0.5),
            std::vector<std::int64_t>(3));
}

TEST_P(Image, FlatRowsOfBytesKeepTheirLevel) {
  std::vector<std::uint8_t> levels(256 * 12);
  for (std::size_t k = 0; k < levels.size(); ++k) levels[k] = k / 12;
  const td::Array x = td::asarray(levels, {256, 12}, device);
  EXPECT_EQ(td::ndimage::gaussian_filter(x, {0, 1}).to_vector<std::uint8_t>(), levels);
  EXPECT_EQ(td::ndimage::uniform_filter(x, {1, 49}).to_vector<std::uint8_t>(), levels);
}

TEST_P(Image, FloatsAreFilteredInTheWidestTypeThatTheDeviceHas) {
  const td::Array x = td::asarray(std::vector<float>{0, 1, 4, 9, 16}, device);
  EXPECT_EQ(td::ndimage::laplace(x).to_vector<float>(), (std::vector<float>{1, 2, 2, 2, -7}));
  EXPECT_TRUE(
      support::near_items(td::ndimage::uniform_filter(x, {2}).to_vector<float>(), {0, 0.5, 2.5, 6.5, 12.5}, 1e-6));
}

TEST_P(Image, ASummationThatDoesNotSuitTheWeightsIsRefused) {
  const td::Buffer<float> items(device, 16);
  const td::Buffer<float> results(device, 16);
  const auto refuses = [&](const std::string& words, const std::vector<td::image::FilterAxis>& axes) {
    const td::image::Filter filter = {.axes = axes, .weights = items.slice(0, 4), .summation = Summation::Symmetric};
    return support::throws<td::ArgumentError>(words, [&] { td::image::correlate(stream, items, filter, results); });
  };
  EXPECT_TRUE(refuses("one axis", {{4, 2, 0}, {4, 2, 0}}));
  EXPECT_TRUE(refuses("odd number", {{16, 4, 0}}));
}

}  // namespace
}  // namespace image_test
