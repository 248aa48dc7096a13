#include "primitives/affine.hpp"
#include "primitives/any_type.hpp"

namespace segmented_test {
namespace {

using affine::Words;
using support::same_items;
using WordBuffer = td::Buffer<std::uint32_t>;

DEVICE_SUITE(Segmented);

/// The words at the start of a larger buffer, with their count on the device.
td::Source counted(td::Stream& stream, Words words) {
  const std::size_t count = words.size();
  words.resize(count + 5, 77);
  return td::Source(stream.upload(words)).first(any_type::count_on_device(stream, count, words.size()));
}

void expect_reduced(td::Stream& stream, const Words& offsets) {
  const Words maps = affine::random_maps(offsets.back());
  Words expected(offsets.size() - 1);
  for (std::size_t k = 0; k < expected.size(); ++k) {
    expected[k] =
        std::accumulate(maps.begin() + offsets[k], maps.begin() + offsets[k + 1], affine::identity, affine::compose);
  }
  const WordBuffer totals(stream.device(), expected.size() + 5);
  td::segmented_reduce(stream, counted(stream, maps), counted(stream, offsets), totals, affine::monoid());
  EXPECT_TRUE(same_items(stream.download(totals.slice(0, expected.size())), expected));
}

void expect_scanned(td::Stream& stream, const Words& offsets, bool inclusive) {
  const Words maps = affine::random_maps(offsets.back());
  const WordBuffer results(stream.device(), maps.size());
  (inclusive ? td::segmented_inclusive_scan : td::segmented_exclusive_scan)(
      stream, stream.upload(maps), counted(stream, offsets), results, affine::monoid(), {});
  EXPECT_TRUE(same_items(stream.download(results), affine::scanned(maps, offsets, inclusive)));
}

void expect_sorted(td::Stream& stream, const Words& offsets, td::DType type, bool descending,
                   const std::optional<td::TileShape>& tile = {}) {
  const any_type::Column keys = any_type::random_edge_values(type, offsets.back());
  Words order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  const std::vector<td::Buffer<>> pairs = {numbers::upload(stream, keys, type), stream.upload(order)};
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    std::stable_sort(order.begin() + offsets[k], order.begin() + offsets[k + 1], [&](auto a, auto b) {
      return descending ? any_type::precedes(keys[b], keys[a]) : any_type::precedes(keys[a], keys[b]);
    });
  }
  td::segmented_sort(stream, td::Source::zip(pairs), stream.upload(offsets), td::Sink::zip(pairs),
                     {.descending = descending, .tile = tile});
  EXPECT_TRUE(same_items(stream.download(WordBuffer(pairs[1])), order));
}

TEST_P(Segmented, ReducesEmptyShortAndLongSegments) { expect_reduced(stream, affine::random_offsets(40001)); }
TEST_P(Segmented, ScansThem) { expect_scanned(stream, affine::random_offsets(40001), true); }

TEST_P(Segmented, ReducesAndScansCrowdsOfSegmentsBetweenLongOnes) {
  Words offsets = {0};
  std::mt19937 random(5);
  for (unsigned k = 0; k < 1000; ++k) offsets.push_back(offsets.back() + random() % (k % 100 < 60 ? 3 : 200));
  offsets.insert(offsets.end(), 100, offsets.back());
  expect_reduced(stream, offsets);
  expect_scanned(stream, offsets, false);
}

TEST_P(Segmented, SumsFloatsInPlaceAcrossTiles) {
  const Words offsets = {0, 16384, 16384, 16400, 70000, 70001};
  std::vector<float> items = support::random_items<float>(offsets.back());
  const td::Buffer<float> scanned = stream.upload(items);
  std::vector<double> running(items.begin(), items.end());
  std::vector<double> totals;
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    const auto first = running.begin() + offsets[k];
    totals.push_back(std::accumulate(first, running.begin() + offsets[k + 1], 0.0));
    std::inclusive_scan(first, running.begin() + offsets[k + 1], first);
  }
  const td::Buffer<float> sums(device, totals.size());
  td::segmented_reduce(stream, scanned, stream.upload(offsets), sums);
  td::segmented_inclusive_scan(stream, scanned, stream.upload(offsets), scanned);
  EXPECT_TRUE(support::near_items(stream.download(sums), totals, 0, 1e-5));
  EXPECT_TRUE(support::near_items(stream.download(scanned), running, 0, 1e-5));
}

TEST_P(Segmented, ReducesAndScansWithLittleScratch) {
  const WordBuffer items(device, 1 << 22);
  const WordBuffer offsets(device, 1 << 16);
  const WordBuffer results(device, items.size());
  const td::Plan reduce(device, [&](td::Stream& recorder) { td::segmented_reduce(recorder, items, offsets, results); });
  const td::Plan scan(device,
                      [&](td::Stream& recorder) { td::segmented_inclusive_scan(recorder, items, offsets, results); });
  EXPECT_LT(std::max(reduce.scratch_bytes(), scan.scratch_bytes()), items.bytes() / 50);
}

TEST_P(Segmented, SortsThemStablyInPlace) {
  expect_sorted(stream, affine::random_offsets(40001), td::DType::U32, false);
}

Words sorted_segments(Words items, const Words& offsets) {
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k)
    std::sort(items.begin() + offsets[k], items.begin() + offsets[k + 1]);
  return items;
}

TEST_P(Segmented, SortsSegmentsOfEveryOrderOfLengthFromAPlan) {
  Words offsets = {0};
  for (const std::uint32_t length : {96, 97, 0, 1024, 1025, 4096, 0, 4097, 3, 8192, 8193, 12289, 700, 140000, 1}) {
    offsets.push_back(offsets.back() + length);
  }
  const Words keys = support::random_items<std::uint32_t>(offsets.back());
  const td::Source items = counted(stream, keys);
  const td::Source bounds = counted(stream, offsets);
  const WordBuffer results(device, items.count().capacity());
  const td::Plan plan(device, [&](td::Stream& recorder) { td::segmented_sort(recorder, items, bounds, results); });
  plan.replay(stream);
  EXPECT_TRUE(same_items(stream.download(results.slice(0, keys.size())), sorted_segments(keys, offsets)));
}

TEST_P(Segmented, SortsInThreeLaunchesAPass) {
  const WordBuffer items(device, 1 << 22);
  const WordBuffer offsets(device, 9);
  const td::Plan plan(device, [&](td::Stream& recorder) { td::segmented_sort(recorder, items, offsets, items); });
  EXPECT_EQ(plan.dispatches(), 4 + 4 * 3);
}

TEST(SegmentedOnTheInterpreter, SortsSegmentsOfFewerAndMorePiecesThanDigits) {
  td::Stream stream(support::test_device("interpreter"));
  // With eight u64 values beside its key, an item is 68 bytes and a piece 512 items.
  const Words offsets = {0, 1200, 51200, 190000};
  Words keys = support::random_items<std::uint32_t>(offsets.back());
  for (std::uint32_t& key : keys) key %= 256;
  const td::Source wide = td::Source(stream.upload(keys)).map([](const td::Value<>& key) {
    td::Tuple item(9, td::cast<std::uint64_t>(key));
    item[0] = key;
    return item;
  });
  const WordBuffer sorted(stream.device(), keys.size());
  td::segmented_sort(stream, wide, stream.upload(offsets),
                     [&](const td::SinkItem& item) { sorted.store(item.rank, item.result[0]); },
                     {.end_bit = 8, .tile = td::TileShape{32, 2}});
  EXPECT_TRUE(same_items(stream.download(sorted), sorted_segments(keys, offsets)));
}

TEST_P(Segmented, SortsWithOneSpareCopy) {
  const WordBuffer items(device, 1 << 22);
  const WordBuffer offsets(device, 1 << 16);
  const td::Plan plan(device, [&](td::Stream& recorder) { td::segmented_sort(recorder, items, offsets, items); });
  EXPECT_LE(plan.scratch_bytes(), items.bytes() * 115 / 100);
}

TEST(SegmentedOnTheInterpreter, SortsWhatItsSinkOverwritesAndIntoAFunction) {
  td::Stream stream(support::test_device("interpreter"));
  const Words offsets = {0, 50, 5000};
  const Words keys = support::random_items<std::uint32_t>(5000);
  const WordBuffer items = stream.upload(keys);
  const td::Source reversed = td::Source::generate(5000, [&](const td::Value<>& k) { return items[4999 - k]; });
  td::segmented_sort(stream, reversed, stream.upload(offsets), items);
  EXPECT_TRUE(same_items(stream.download(items), sorted_segments({keys.rbegin(), keys.rend()}, offsets)));
  td::segmented_sort(stream, stream.upload(keys), stream.upload(offsets),
                     [&](const td::SinkItem& item) { items.store(item.rank, item.result[0]); });
  EXPECT_TRUE(same_items(stream.download(items), sorted_segments(keys, offsets)));
}

TEST(SegmentedOnTheInterpreter, SortsAtAnySubgroupSizeAndTile) {
  for (const unsigned subgroup : {1, 4, 16, 128}) {
    td::Stream stream(support::open_device("interpreter", {.subgroup_size = subgroup}));
    expect_sorted(stream, {0, 3, 3, 90, 400, 9500}, td::DType::F32, true);
  }
  td::Stream stream(support::test_device("interpreter"));
  for (const td::TileShape tile : {td::TileShape{1, 200}, td::TileShape{96, 3}}) {
    expect_sorted(stream, {0, 3, 3, 90, 400, 3000}, td::DType::I64, false, tile);
  }
}

TEST(SegmentedOnTheInterpreter, TakesSegmentsThatEndAroundATile) {
  td::Stream stream(support::test_device("interpreter"));
  for (const Words& offsets :
       std::vector<Words>{{0}, {0, 0, 0}, {0, 1}, {0, 64, 129}, {0, 8191, 8192, 8193}, {0, 8192}}) {
    expect_reduced(stream, offsets);
    expect_scanned(stream, offsets, false);
    expect_sorted(stream, offsets, td::DType::I8, true);
  }
}

TEST(SegmentedOnTheInterpreter, SortsEveryType) {
  td::Stream stream(support::test_device("interpreter"));
  for (const td::DType type : any_type::all) expect_sorted(stream, {0, 70, 100, 4300}, type, td::is_float(type));
}

TEST(SegmentedOnTheInterpreter, SortsOnARangeOfBitsAndReducesKeptItems) {
  td::Stream stream(support::test_device("interpreter"));
  const WordBuffer items = stream.upload(Words{0x121, 0x219, 0x010, 3});
  const auto offsets = stream.upload(std::vector<std::int64_t>{0, 3, 4});
  td::segmented_sort(stream, items, offsets, items, {.begin_bit = 4, .end_bit = 8});
  EXPECT_EQ(stream.download(items), (Words{0x219, 0x010, 0x121, 3}));
  const WordBuffer sums(stream.device(), 2);
  td::segmented_reduce(stream, td::Source(items).filter([](auto item) { return item > 0x100; }), offsets, sums);
  EXPECT_EQ(stream.download(sums), (Words{0x33a, 0}));
}

TEST_P(Segmented, ReportsWrongOffsets) {
  const WordBuffer items = stream.upload(Words(100));
  const WordBuffer results(stream.device(), 100);
  for (const auto& wrong :
       std::vector<std::vector<int>>{{0}, {1, 100}, {0, 99}, {0, 999}, {0, -1, 100}, {0, 60, 0, 60, 100}}) {
    const auto reports = [&](const std::function<void()>& work) {
      return support::throws<td::ExecutionError>("offsets do not ascend", [&] {
        work();
        stream.synchronize();
      });
    };
    EXPECT_TRUE(reports([&] { td::segmented_reduce(stream, items, stream.upload(wrong), results); }));
    EXPECT_TRUE(reports([&] { td::segmented_sort(stream, items, stream.upload(wrong), results); }));
  }
  EXPECT_TRUE(support::throws<td::ArgumentError>("one integer, not f32", [&] {
    td::segmented_inclusive_scan(stream, items, td::Buffer<float>(stream.device(), 2), results);
  }));
}

}  // namespace
}  // namespace segmented_test
