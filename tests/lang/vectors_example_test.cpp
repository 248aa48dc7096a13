#include <cmath>

#include "support/checks.hpp"
#include "support/devices.hpp"
#include "vectors/kernels.hpp"

namespace vectors_example_test {
namespace {

using support::near_items;
using support::random_items;
using support::same_items;

DEVICE_SUITE(Vectors);

constexpr std::size_t count = 1001;

TEST_P(Vectors, AreConstructedAndBroadcast) {
  const std::vector<float> x = random_items<float>(count);
  const td::Buffer<float> ramps(device, 4 * count);
  vectors::make_ramps(stream, stream.upload(x), 7, ramps);
  std::vector<double> expected;
  for (const double step : x) expected.insert(expected.end(), {7 + step, 7 + 2 * step, 7 + 3 * step, 7 + 4 * step});
  EXPECT_TRUE(near_items(stream.download(ramps), expected, 0, 2e-7));
}

TEST_P(Vectors, InsertAndExtractAtConstantAndRunTimeLanes) {
  std::vector<float> items = random_items<float>(4 * count);
  std::vector<std::uint32_t> lanes = random_items<std::uint32_t>(count);
  for (std::uint32_t& lane : lanes) lane %= 6;
  const td::Buffer<float> moved = stream.upload(items);
  vectors::move_to_front(stream, moved, stream.upload(lanes));
  for (std::size_t k = 0; k < count; ++k) {
    items[4 * k] = lanes[k] < 4 ? std::exchange(items[4 * k + lanes[k]], items[4 * k]) : 0;
  }
  EXPECT_TRUE(same_items(stream.download(moved), items));
}

TEST_P(Vectors, LengthAndDirectionSurviveHugeTinyAndZeroLanes) {
  std::vector<float> items = random_items<float>(4 * count);
  std::vector<double> lengths(count);
  std::vector<double> directions(items.size());
  for (std::size_t k = 0; k < items.size(); ++k) {
    items[k] = k < 4 ? 0 : std::ldexp(items[k] - 0.5F, static_cast<int>(k / 4 % 220) - 100);
    lengths[k / 4] = std::hypot(lengths[k / 4], items[k]);
  }
  for (std::size_t k = 4; k < items.size(); ++k) directions[k] = items[k] / lengths[k / 4];
  const td::Buffer<float> units(device, items.size());
  const td::Buffer<float> sizes(device, count);
  vectors::normalize(stream, stream.upload(items), units, sizes);
  EXPECT_TRUE(near_items(stream.download(sizes), lengths, 0, 1e-6));
  EXPECT_TRUE(near_items(stream.download(units), directions, 1e-6));
}

/// `Exact` adds and multiplies without overflow or noticeable rounding.
template <class T, class Exact>
void expect_dots_and_sums(td::Stream& stream, double tolerance) {
  const std::vector<T> a = random_items<T>(4 * count, 1);
  const std::vector<T> b = random_items<T>(4 * count, 2);
  std::vector<Exact> products(count);
  std::vector<Exact> sums(count);
  for (std::size_t k = 0; k < a.size(); ++k) {
    products[k / 4] += static_cast<Exact>(a[k]) * static_cast<Exact>(b[k]);
    sums[k / 4] += static_cast<Exact>(a[k]);
  }
  const auto agree = [&](double item, Exact exact) { return std::abs(item - static_cast<T>(exact)) <= tolerance; };
  const td::Buffer<T> results(stream.device(), count);
  vectors::dot(stream, stream.upload(a), stream.upload(b), results);
  EXPECT_TRUE(support::items_agree(stream.download(results), products, agree));
  vectors::horizontal_sum(stream, stream.upload(a), results);
  EXPECT_TRUE(support::items_agree(stream.download(results), sums, agree));
}

TEST_P(Vectors, DotAndHorizontalSumWorkOnSignedUnsignedAndFloatLanes) {
  expect_dots_and_sums<std::int32_t, std::uint64_t>(stream, 0);
  expect_dots_and_sums<std::uint32_t, std::uint64_t>(stream, 0);
  expect_dots_and_sums<float, double>(stream, 1e-6);
}

TEST_P(Vectors, BuffersThatDoNotMatchAreRefused) {
  EXPECT_TRUE(support::throws<td::ArgumentError>("expected 2 vectors of four f32 but got 7 items", [&] {
    vectors::horizontal_sum(stream, td::Buffer<float>(device, 7), td::Buffer<float>(device, 2));
  }));
}

}  // namespace
}  // namespace vectors_example_test
