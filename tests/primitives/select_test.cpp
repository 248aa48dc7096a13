#include <algorithm>
#include <cmath>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

using support::random_items;
using support::same_items;

DEVICE_SUITE(Select);

// Runs from one item to several tiles long.
std::vector<std::uint32_t> keys_in_runs(std::size_t size) {
  std::mt19937 random(size);
  std::vector<std::uint32_t> keys;
  while (keys.size() < size) keys.insert(keys.end(), random() % 4000 == 0 ? 20000 : 1 + random() % 3, random() % 5);
  keys.resize(size);
  return keys;
}

void expect_runs(td::Stream& stream, std::size_t size, const td::ScanOptions& options = {}) {
  const std::vector<std::uint32_t> keys = keys_in_runs(size);
  std::vector<std::uint32_t> expected_keys;
  std::vector<std::uint32_t> expected_lengths;
  for (std::size_t k = 0; k < size; ++k) {
    if (k == 0 || keys[k] != keys[k - 1]) {
      expected_keys.push_back(keys[k]);
      expected_lengths.push_back(0);
    }
    ++expected_lengths.back();
  }
  const td::Buffer<std::uint32_t> found(stream.device(), size);
  const td::Buffer<std::uint32_t> lengths(stream.device(), size);
  const td::Buffer<std::uint32_t> runs(stream.device(), 1);
  td::run_length_encode(stream, stream.upload(keys), td::Sink::zip({found, lengths}).counting(runs), td::DType::U32,
                        options);
  ASSERT_EQ(stream.download(runs)[0], expected_keys.size());
  EXPECT_TRUE(same_items(stream.download(found.slice(0, expected_keys.size())), expected_keys));
  EXPECT_TRUE(same_items(stream.download(lengths.slice(0, expected_keys.size())), expected_lengths));

  td::unique(stream, stream.upload(keys), td::Sink(lengths).counting(runs), {}, options);
  EXPECT_TRUE(same_items(stream.download(lengths.slice(0, stream.download(runs)[0])), expected_keys));
}

template <class T>
void expect_selected(td::Stream& stream, std::size_t size, T below) {
  std::vector<T> items = random_items<T>(size, size);
  const td::Counted kept =
      td::select(stream, stream.upload(items), [&](td::Value<T> v) { return v < td::param(below); });
  std::erase_if(items, [&](T v) { return v >= below; });
  ASSERT_EQ(stream.download(td::Buffer<std::uint32_t>(kept.count.on_device().value()))[0], items.size());
  EXPECT_TRUE(same_items(stream.download(td::Buffer<T>(kept.items).slice(0, items.size())), items));
}

TEST_P(Select, KeepsItemsInOrderAtAnyDensity) {
  for (const std::size_t size : {0, 1, 8191, 8192, 8193, 100001}) {
    for (const std::uint32_t below : {0U, 1U << 24, 1U << 31, ~0U}) expect_selected(stream, size, below);
  }
}

TEST_P(Select, WorksOnNarrowItems) { expect_selected<std::int16_t>(stream, 40001, 100); }

TEST_P(Select, EncodesRunsAndKeepsTheirFirstItems) {
  for (const std::size_t size : {0, 1, 8192, 8193, 16384, 16385, 150001}) expect_runs(stream, size);
}

TEST_P(Select, MakesEachNanARunOfItsOwn) {
  const td::Buffer<std::uint32_t> lengths(device, 4);
  const td::Buffer<std::uint32_t> runs(device, 1);
  const td::Sink sink = td::Sink::zip({td::Buffer<float>(device, 4), lengths}).counting(runs);
  td::run_length_encode(stream, stream.upload(std::vector<float>{NAN, NAN, 0.0F, -0.0F}), sink);
  EXPECT_EQ(stream.download(lengths.slice(0, stream.download(runs)[0])), (std::vector<std::uint32_t>{1, 1, 2}));
}

TEST_P(Select, SumsByKeySkippingNan) {
  const td::Buffer<std::int32_t> keys(device, 8);
  const td::Buffer<float> sums(device, 8);
  td::reduce_by_key(stream, stream.upload(std::vector{0, 0, 1, 1, 1, 2, 2, 0}),
                    td::nan_to_zero(stream.upload(std::vector<float>{1, 2, NAN, 4, 5, 6, 7, 8})),
                    td::Sink::zip({keys, sums}));
  EXPECT_EQ(stream.download(keys.slice(0, 4)), (std::vector{0, 1, 2, 0}));
  EXPECT_EQ(stream.download(sums.slice(0, 4)), (std::vector<float>{3, 9, 13, 8}));
}

TEST_P(Select, TakesTheCallersComparisonOfKeys) {
  const td::Buffer<std::int32_t> firsts(device, 5);
  td::unique(stream, stream.upload(std::vector{11, 15, 23, 29, 12}), firsts,
             [](auto a, auto b) { return a / 10 == b / 10; });
  EXPECT_EQ(stream.download(firsts.slice(0, 3)), (std::vector{11, 23, 12}));
}

TEST_P(Select, RefusesKeysAndValuesOfDifferentLengths) {
  const td::Buffer<float> four(device, 4);
  EXPECT_TRUE(support::throws<td::ArgumentError>("4 and 5 items", [&] {
    td::reduce_by_key(stream, four, td::Buffer<float>(device, 5), [](const td::SinkItem&) {});
  }));
}

TEST(SelectOnTheInterpreter, WorksAtEverySubgroupSizeWithTotalsWithheld) {
  for (const std::uint32_t size : {1, 4, 8, 16, 32, 64, 128}) {
    SCOPED_TRACE(size);
    td::Stream stream(support::open_device("interpreter", {.subgroup_size = size}));
    expect_runs(stream, 30001, {.tile = td::TileShape{128, 8}, .withhold_totals = true});
  }
}

TEST(SelectOnWebGpu, ComparesNeighboursAcrossBindings) {
  td::Stream stream(support::open_device("webgpu", {.segment_bytes = 1 << 16}));
  expect_runs(stream, 60000);
}

}  // namespace
