#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

using support::random_items;

DEVICE_SUITE(Reduce);

template <class T>
td::HostItem<T> reduced(td::Stream& stream, const td::Source& source, const td::Monoid& op = td::Monoid::sum()) {
  const td::Buffer<T> result(stream.device(), 1);
  td::reduce(stream, source, result, op);
  return stream.download(result)[0];
}

template <class T>
void expect_sum_and_extremes(td::Stream& stream, std::size_t size) {
  const std::vector<T> items = random_items<T>(size, size);
  const td::Buffer<T> buffer = stream.upload(items);
  std::uint64_t sum = 0;
  for (const T item : items) sum += static_cast<std::uint64_t>(item);
  EXPECT_EQ(reduced<T>(stream, buffer), static_cast<T>(sum));
  EXPECT_EQ(reduced<T>(stream, buffer, td::Monoid::maximum()), *std::ranges::max_element(items));
}

TEST_P(Reduce, MatchesTheStandardLibraryAroundEveryTileBoundary) {
  for (const std::size_t size : {1, 255, 256, 257, 16383, 16384, 16385, 300001})
    expect_sum_and_extremes<std::uint32_t>(stream, size);
}

TEST_P(Reduce, WorksOnNarrowAndWideIntegers) {
  expect_sum_and_extremes<std::int8_t>(stream, 1001);
  expect_sum_and_extremes<std::int64_t>(stream, 1001);
}

TEST_P(Reduce, GivesTheIdentityForNoItems) {
  const td::Buffer<td::Half> none(device, 0);
  EXPECT_EQ(static_cast<float>(reduced<td::Half>(stream, none)), 0);
  EXPECT_EQ(static_cast<float>(reduced<td::Half>(stream, none, td::Monoid::product())), 1);
}

TEST_P(Reduce, AddsAMillionTenthsAccuratelyAndRepeatably) {
  const td::Buffer<float> tenths = stream.upload(std::vector(1000000, 0.1F));
  const float sum = reduced<float>(stream, tenths);
  EXPECT_NEAR(sum, 100000, 0.1);
  EXPECT_EQ(reduced<float>(stream, tenths), sum);
}

TEST_P(Reduce, AnswersAnyAndAllOfAMappedSource) {
  std::vector<std::uint32_t> items(5000, 1);
  items[4321] = 0;
  const td::Source is_zero = td::Source(stream.upload(items)).map([](auto v) { return v == 0; });
  EXPECT_EQ(reduced<bool>(stream, is_zero, td::Monoid::any()), 1);
  EXPECT_EQ(reduced<bool>(stream, is_zero, td::Monoid::all()), 0);
}

TEST_P(Reduce, KeepsTheOrderOfAnOperationThatDoesNotCommute) {
  const std::vector<std::uint32_t> digits = random_items<std::uint32_t>(50001);
  const td::Source terms = td::Source(stream.upload(digits)).map([](auto v) { return td::Tuple{v, td::Value<>(31U)}; });
  const td::Monoid append(
      {0, 1}, [](auto a, auto a_scale, auto b, auto b_scale) { return td::Tuple{a * b_scale + b, a_scale * b_scale}; });
  const td::Buffer<std::uint32_t> hash(device, 1);
  td::reduce(stream, terms, td::Sink::zip({hash, td::Buffer<std::uint32_t>(device, 1)}), append);
  EXPECT_EQ(stream.download(hash)[0],
            std::accumulate(digits.begin(), digits.end(), 0U, [](auto a, auto b) { return a * 31 + b; }));
}

TEST_P(Reduce, FollowsAFilterAndACountOnTheDevice) {
  const td::Source indices = td::Source::generate(100000, [](auto i) { return td::cast<std::uint32_t>(i); });
  for (const std::uint32_t count : {0, 10, 40000}) {
    const td::Source odd =
        indices.first({stream.upload(std::vector{count}), 100000}).filter([](auto v) { return v % 2 == 1; });
    EXPECT_EQ(reduced<std::uint32_t>(stream, odd), count / 2 * (count / 2));
  }
}

TEST_P(Reduce, FindsTheFirstExtremeAndBringsItsValueAlong) {
  const td::Buffer<std::uint64_t> index(device, 1);
  const td::Buffer<float> key(device, 1);
  const td::Buffer<std::uint32_t> value(device, 1);
  const auto find = [&](void (*search)(td::Stream&, const td::Source&, const td::Sink&),
                        const std::vector<float>& keys) {
    std::vector<std::uint32_t> values(keys.size());
    std::iota(values.begin(), values.end(), 7);
    search(stream, td::Source::zip({stream.upload(keys), stream.upload(values)}), td::Sink::zip({index, key, value}));
    return stream.download(index)[0];
  };
  std::vector<float> keys = random_items<float>(20001);
  keys[9000] = keys[19000] = -1;
  EXPECT_EQ(find(td::argmin, keys), 9000);
  EXPECT_EQ(stream.download(key)[0], -1);
  EXPECT_EQ(stream.download(value)[0], 9007);
  EXPECT_EQ(find(td::argmin, {3, NAN, 1, 5, NAN}), 1);
  EXPECT_EQ(find(td::argmax, {3, NAN, 1, 5}), 1);
  EXPECT_EQ(find(td::argmax, {-INFINITY, -INFINITY}), 0);
  EXPECT_EQ(find(td::argmax, {}), ~0ULL);
}

TEST(ReduceOnWebGpu, ReadsAcrossBindings) {
  td::Stream stream(support::open_device("webgpu", {.segment_bytes = 1 << 16}));
  expect_sum_and_extremes<std::uint32_t>(stream, 1000003);
}

}  // namespace
