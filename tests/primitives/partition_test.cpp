#include <algorithm>

#include "primitives/affine.hpp"
#include "primitives/any_type.hpp"

namespace partition_test {
namespace {

using affine::Words;
using support::same_items;
using WordBuffer = td::Buffer<std::uint32_t>;

DEVICE_SUITE(Partition);

void expect_partitioned(td::Stream& stream, std::size_t size, std::uint32_t below) {
  const Words keys = support::random_items<std::uint32_t>(size, size);
  Words order(size);
  std::iota(order.begin(), order.end(), 0U);
  const std::uint32_t others = std::ranges::stable_partition(order, [&](auto k) { return keys[k] < below; }).size();
  const std::uint32_t split = size - others;
  const td::Source indices = td::Source(stream.upload(keys))
                                 .filter([&](td::Value<std::uint32_t> key) { return key < td::param(below); })
                                 .with_index(td::DType::U32)
                                 .map([](const td::Tuple& item) { return item[1]; });
  const WordBuffer first(stream.device(), size);
  const WordBuffer second(stream.device(), size);
  const WordBuffer counts(stream.device(), 2);
  td::partition(stream, indices, td::Sink(first).counting(counts.slice(0, 1)),
                td::Sink(second).counting(counts.slice(1)));
  ASSERT_EQ(stream.download(counts), (Words{split, others}));
  EXPECT_TRUE(same_items(stream.download(first.slice(0, split)), Words(order.begin(), order.begin() + split)));
  EXPECT_TRUE(same_items(stream.download(second.slice(0, others)), Words(order.begin() + split, order.end())));

  td::partition(stream, indices, td::Sink(second).counting(counts.slice(1)));
  EXPECT_EQ(stream.download(counts)[1], split);
  EXPECT_TRUE(same_items(stream.download(second), order));
}

void expect_decoded(td::Stream& stream, std::size_t size) {
  const Words offsets = affine::random_offsets(size);
  const Words items = affine::random_maps(offsets.size());
  Words lengths(offsets.size());
  std::adjacent_difference(offsets.begin(), offsets.end(), lengths.begin());
  Words expected;
  for (std::size_t k = 0; k < items.size(); ++k) expected.resize(offsets[k], items[k]);
  const WordBuffer decoded(stream.device(), size + 3);
  const WordBuffer total(stream.device(), 1);
  td::run_length_decode(stream, stream.upload(items), stream.upload(lengths), size + 3,
                        td::Sink(decoded).counting(total));
  EXPECT_TRUE(same_items(stream.download(decoded.slice(0, stream.download(total)[0])), expected));
}

TEST_P(Partition, IsStableAtAnyDensity) {
  for (const std::uint32_t below : {0U, 1U << 30, ~0U}) expect_partitioned(stream, 40001, below);
}

TEST_P(Partition, SplitsPairsIntoFourBuffers) {
  const auto pair = [&] { return std::vector<td::Buffer<>>{WordBuffer(device, 4), WordBuffer(device, 4)}; };
  const auto odd = pair();
  const auto even = pair();
  const td::Source pairs = td::Source::zip({stream.upload(Words{1, 2, 4, 3}), stream.upload(Words{5, 6, 7, 8})});
  td::partition(stream, pairs.filter([](auto key, auto) { return key % 2 == 1; }), td::Sink::zip(odd),
                td::Sink::zip(even));
  EXPECT_TRUE(any_type::holds(stream, odd[1].slice(0, 2), {5, 8}));
  EXPECT_TRUE(any_type::holds(stream, even[0].slice(0, 2), {2, 4}));
}

TEST_P(Partition, DecodesEmptyShortAndLongRuns) { expect_decoded(stream, 40001); }

TEST(PartitionOnTheCpu, DecodingTakesTheTimeOfItsItemsNotOfItsCapacity) {
  td::Stream stream(support::test_device("cpu"));
  const WordBuffer ones = stream.upload(Words(1024, 1));
  const auto seconds = [&](std::uint64_t capacity) {
    const td::Plan plan(stream.device(), [&](td::Stream& recorder) {
      td::run_length_decode(recorder, ones, ones, capacity, [](const td::SinkItem&) {});
    });
    double least = 1;
    for (int run = 0; run < 20; ++run) least = std::min(least, stream.time([&] { plan.replay(stream); }));
    return least;
  };
  EXPECT_LT(seconds(1 << 30), 2 * seconds(1 << 10) + 5e-3);
}

TEST(PartitionOnTheInterpreter, TakesSizesAroundATile) {
  td::Stream stream(support::test_device("interpreter"));
  for (const std::size_t size : {0, 1, 256, 8191, 8192, 8193}) {
    expect_partitioned(stream, size, 1U << 31);
    expect_decoded(stream, size);
  }
}

TEST(PartitionOnTheInterpreter, RefusesBadInput) {
  td::Stream stream(support::test_device("interpreter"));
  const WordBuffer two = stream.upload(Words{1, 2});
  const WordBuffer out(stream.device(), 4);
  const td::Source odd = td::Source(two).filter([](auto key) { return key % 2 == 1; });
  EXPECT_TRUE(support::throws<td::ArgumentError>("no filter", [&] { td::partition(stream, two, out); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("overlaps an input", [&] { td::partition(stream, odd, two); }));
  EXPECT_TRUE(
      support::throws<td::ArgumentError>("sinks overlap", [&] { td::partition(stream, odd, out, out.slice(1)); }));
  const auto reports = [&](const std::string& words, const td::Buffer<>& lengths) {
    return support::throws<td::ExecutionError>(words, [&] {
      td::run_length_decode(stream, two, lengths, 4, out);
      stream.synchronize();
    });
  };
  EXPECT_TRUE(reports("negative", stream.upload(std::vector{1, -1})));
  EXPECT_TRUE(reports("more than the capacity", stream.upload(Words{~0U, 2})));
  EXPECT_TRUE(reports("more than the capacity", stream.upload(std::vector<std::int64_t>{1LL << 32, 2})));
}

}  // namespace
}  // namespace partition_test
