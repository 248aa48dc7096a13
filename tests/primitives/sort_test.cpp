#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

using support::random_items;
using support::same_items;

DEVICE_SUITE(Sort);

template <class T, class Less = std::less<>>
std::vector<std::uint32_t> stable_order(const std::vector<T>& keys, const Less& less = {}) {
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return less(keys[a], keys[b]); });
  return order;
}

template <class T>
std::vector<std::uint32_t> argsorted(td::Stream& stream, const std::vector<T>& keys,
                                     const td::SortOptions& options = {}) {
  const td::Buffer<std::uint32_t> order(stream.device(), keys.size());
  td::argsort(stream, stream.upload(keys), order, options);
  return stream.download(order);
}

template <class T>
void expect_sorted(td::Stream& stream, std::size_t size) {
  std::vector<T> keys = random_items<T>(size, size);
  const td::Buffer<T> buffer = stream.upload(keys);
  td::sort(stream, buffer);
  std::ranges::sort(keys);
  EXPECT_TRUE(same_items(stream.download(buffer), keys));
}

std::vector<std::uint32_t> keys_with_repeats(std::size_t size) {
  std::vector<std::uint32_t> keys = random_items<std::uint32_t>(size);
  for (std::uint32_t& key : keys) key |= 0x3cf0f3fc;
  return keys;
}

TEST_P(Sort, MatchesTheStandardLibraryAroundEveryTileBoundary) {
  for (const std::size_t size :
       {0, 1, 33, 1023, 1024, 1025, 2048, 2049, 5119, 5120, 5121, 7680, 7681, 8192, 8193, 131073})
    expect_sorted<std::uint32_t>(stream, size);
}

TEST_P(Sort, WorksOnNarrowAndWideSignedKeys) {
  expect_sorted<std::int8_t>(stream, 20001);
  expect_sorted<std::int64_t>(stream, 20001);
}

TEST_P(Sort, IsStableInBothDirections) {
  const std::vector<std::uint32_t> keys = keys_with_repeats(30001);
  EXPECT_TRUE(same_items(argsorted(stream, keys), stable_order(keys)));
  EXPECT_TRUE(same_items(argsorted(stream, keys, {.descending = true}), stable_order(keys, std::greater<>())));
}

TEST_P(Sort, PutsFloatsInNumPysOrder) {
  const std::vector<float> keys = {-NAN, NAN, -INFINITY, INFINITY, -1, 1, 0.0F, -0.0F, 0.0F, 1e-45F};
  EXPECT_EQ(argsorted(stream, keys), (std::vector<std::uint32_t>{2, 4, 6, 7, 8, 9, 5, 3, 0, 1}));
  EXPECT_EQ(argsorted(stream, keys, {.descending = true}), (std::vector<std::uint32_t>{0, 1, 3, 5, 9, 6, 7, 8, 4, 2}));

  std::vector<float> many;
  for (int copy = 0; copy < 1500; ++copy) many.insert(many.end(), keys.begin(), keys.end());
  const auto greater = [](float a, float b) { return !std::isnan(b) && (std::isnan(a) || a > b); };
  EXPECT_TRUE(same_items(argsorted(stream, many, {.descending = true}), stable_order(many, greater)));
}

// Its last tile is padded with a NaN.
TEST_P(Sort, WorksOnMoreThanATileOfF64) {
  if (device.properties().target.has_f64) return expect_sorted<double>(stream, 20001);
  EXPECT_THROW(expect_sorted<double>(stream, 20001), td::UnsupportedError);
}

TEST_P(Sort, SkipsThePassesOutsideABitRange) {
  const std::vector<std::uint32_t> keys = random_items<std::uint32_t>(10001);
  for (const unsigned bits : {0, 5, 13, 20}) {
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    const td::Buffer<std::uint32_t> values = stream.upload(order);
    td::sort_pairs(stream, stream.upload(keys), values, {.begin_bit = 3, .end_bit = 3 + bits});
    const auto by_bits = [&](std::uint32_t a, std::uint32_t b) {
      return (a >> 3) % (1U << bits) < (b >> 3) % (1U << bits);
    };
    EXPECT_TRUE(same_items(stream.download(values), stable_order(keys, by_bits))) << bits << " bits";
  }
}

TEST_P(Sort, SortsInterleavedPairs) {
  const td::Buffer<std::int32_t> pairs = stream.upload(std::vector{5, 0, -1, 1, 5, 2, 3, 3});
  td::sort_interleaved(stream, pairs);
  EXPECT_EQ(stream.download(pairs), (std::vector{-1, 1, 3, 3, 5, 0, 5, 2}));
}

TEST_P(Sort, SortsWhatASelectionKeptWithoutAReadback) {
  std::vector<std::uint32_t> keys = random_items<std::uint32_t>(50000);
  const td::Buffer<std::uint32_t> buffer = stream.upload(keys);
  const std::uint64_t readbacks = device.counters().readbacks;
  const td::Counted kept = td::select(stream, buffer, [](auto v) { return v % 3 == 0; });
  td::sort(stream, kept);
  EXPECT_EQ(device.counters().readbacks, readbacks);
  std::erase_if(keys, [](std::uint32_t v) { return v % 3 != 0; });
  std::ranges::sort(keys);
  EXPECT_TRUE(same_items(stream.download(td::Buffer<std::uint32_t>(kept.items).slice(0, keys.size())), keys));
}

TEST_P(Sort, RefusesBitsOutsideTheKey) {
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "bits 0 to 33", [&] { td::sort(stream, td::Buffer<float>(device, 4), {.end_bit = 33}); }));
}

TEST(SortOnTheInterpreter, IsStableAtEverySubgroupSize) {
  const std::vector<std::uint32_t> keys = keys_with_repeats(1000000);
  const auto expected = stable_order(keys);
  for (const std::uint32_t size : {1, 4, 8, 16, 32, 64, 128}) {
    td::Stream stream(support::open_device("interpreter", {.subgroup_size = size}));
    EXPECT_TRUE(same_items(argsorted(stream, keys), expected)) << "subgroups of " << size;
  }
}

TEST(SortOnTheInterpreter, KeepsFilteredItemsWithinOneSpareCopyInPlaceOrNot) {
  const std::vector<std::uint32_t> keys = random_items<std::uint32_t>(100000);
  for (const unsigned bits : {8, 16, 24, 32}) {
    for (const bool in_place : {false, true}) {
      td::Stream stream(td::Device("interpreter", {}));
      const td::Buffer<std::uint32_t> input = stream.upload(keys);
      const td::Buffer<std::uint32_t> output =
          in_place ? input : td::Buffer<std::uint32_t>(stream.device(), keys.size());
      const std::uint64_t before = stream.device().counters().bytes_in_use;
      td::sort(stream, td::Source(input).filter([](auto v) { return v % 3 != 0; }), output, {.end_bit = bits});
      EXPECT_LE(stream.device().counters().peak_bytes - before, input.bytes() * 115 / 100);

      std::vector<std::uint32_t> expected = keys;
      std::erase_if(expected, [](std::uint32_t v) { return v % 3 == 0; });
      std::ranges::stable_sort(expected, {}, [&](std::uint32_t v) { return v << (32 - bits); });
      EXPECT_TRUE(same_items(stream.download(output.slice(0, expected.size())), expected)) << bits << " bits";
    }
  }
}

TEST(SortOnTheInterpreter, TakesAFilteredSourceAndAFunctionAsItsSink) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<std::int32_t> doubled = stream.upload(std::vector{0, 0, 0, 0, 0});
  const td::Buffer<std::uint32_t> kept(stream.device(), 1);
  const td::Source odd =
      td::Source(stream.upload(std::vector{7, 2, -3, 8, 5})).filter([](auto v) { return v % 2 != 0; });
  td::sort(stream, odd,
           td::Sink([&](const td::SinkItem& item) { doubled.store(item.rank, 2 * item.result[0]); }).counting(kept));
  EXPECT_EQ(stream.download(doubled), (std::vector{-6, 10, 14, 0, 0}));
  EXPECT_EQ(stream.download(kept)[0], 3);
}

TEST(SortOnTheInterpreter, SkipsConstantDigitsWhereverTheItemsEnd) {
  td::Stream stream(support::test_device("interpreter_checking"));
  std::vector<std::uint64_t> keys = support::random_items<std::uint64_t>(3000);
  for (std::uint64_t& key : keys) key = key % 200 + (9ULL << 32);
  std::vector<std::uint64_t> sorted = keys;
  std::ranges::sort(sorted);
  // Five passes in place end with a copy. Small workgroups count before each pass, and large ones look back.
  for (const unsigned end_bit : {40, 64}) {
    for (const std::uint32_t threads : {32, 256}) {
      const td::SortOptions options = {.end_bit = end_bit, .tile = td::TileShape{threads, 4}};
      const auto items = stream.upload(keys);
      const td::Buffer<std::uint64_t> out(stream.device(), keys.size());
      td::sort(stream, items, [&](const td::SinkItem& item) { out.store(item.rank, item.result[0]); }, options);
      td::sort(stream, items, options);
      EXPECT_EQ(stream.download(out), sorted);
      EXPECT_EQ(stream.download(items), sorted);
    }
  }
}

}  // namespace
