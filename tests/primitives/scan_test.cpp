#include <cmath>
#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

using support::random_items;
using support::same_items;
using support::throws;

DEVICE_SUITE(Scan);

template <class T>
std::vector<T> running_sums(std::vector<T> items) {
  std::inclusive_scan(items.begin(), items.end(), items.begin());
  return items;
}

template <class T>
void expect_sums(td::Stream& stream, std::size_t size, const td::ScanOptions& options = {}) {
  const std::vector<T> items = random_items<T>(size, size);
  const td::Buffer<T> sums(stream.device(), size);
  td::inclusive_scan(stream, stream.upload(items), sums, td::Monoid::sum(), options);
  EXPECT_TRUE(same_items(stream.download(sums), running_sums(items)));
}

// Composes the maps x -> a x + b, which do not commute.
void expect_composed_maps(td::Stream& stream, std::size_t size, const td::ScanOptions& options) {
  std::vector<std::uint32_t> a = random_items<std::uint32_t>(size, 1);
  std::vector<std::uint32_t> b = random_items<std::uint32_t>(size, 2);
  for (std::uint32_t& factor : a) factor |= 1;
  const td::Monoid compose({1, 0}, [](auto a0, auto b0, auto a1, auto b1) { return td::Tuple{a0 * a1, b0 * a1 + b1}; });
  const td::Buffer<std::uint32_t> offsets(stream.device(), size);
  td::inclusive_scan(
      stream, td::Source::zip({stream.upload(a), stream.upload(b)}),
      [&](const td::SinkItem& item) { offsets.store(item.index, item.result[1]); }, compose, options);
  for (std::size_t k = 1; k < size; ++k) b[k] += b[k - 1] * a[k];
  EXPECT_TRUE(same_items(stream.download(offsets), b));
}

void expect_filtered_roots(td::Stream& stream, std::size_t size, const td::ScanOptions& options = {}) {
  const std::vector<float> x = random_items<float>(size, size);
  const td::Source roots = td::Source(stream.upload(x))
                               .filter([](const td::Value<float>& v) { return v > 0.5; })
                               .map([](const td::Value<float>& v) { return td::sqrt(v); });
  const td::Buffer<float> sums(stream.device(), size);
  const td::Buffer<std::uint64_t> kept(stream.device(), 1);
  td::inclusive_scan(stream, roots, td::Sink(sums).counting(kept), td::Monoid::sum(), options);

  std::vector<double> expected;
  for (const float v : x) {
    if (v > 0.5) expected.push_back(std::sqrt(static_cast<double>(v)));
  }
  ASSERT_EQ(stream.download(kept)[0], expected.size());
  EXPECT_TRUE(support::near_items(stream.download(sums.slice(0, expected.size())), running_sums(expected), 0, 1e-5));
}

TEST_P(Scan, MatchesTheStandardLibraryAroundEveryTileBoundary) {
  for (const std::size_t size : {0, 1, 2, 33, 8191, 8192, 8193, 32767, 32768, 32769, 65536, 400001}) {
    expect_sums<std::uint32_t>(stream, size);
  }
}

TEST_P(Scan, WorksOnNarrowAndWideIntegers) {
  expect_sums<std::uint8_t>(stream, 70003);
  expect_sums<std::uint64_t>(stream, 70003);
}

TEST_P(Scan, ExclusiveStartsFromTheIdentity) {
  std::vector<std::int32_t> items = random_items<std::int32_t>(70001);
  const td::Buffer<std::int32_t> least(device, items.size());
  td::exclusive_scan(stream, stream.upload(items), least, td::Monoid::minimum());
  std::exclusive_scan(items.begin(), items.end(), items.begin(), INT32_MAX,
                      [](int a, int b) { return std::min(a, b); });
  EXPECT_TRUE(same_items(stream.download(least), items));
}

TEST_P(Scan, KeepsTheOrderOfAnOperationThatDoesNotCommute) { expect_composed_maps(stream, 100003, {}); }

TEST_P(Scan, SumsTheRootsOfFilteredItemsInOnePass) {
  for (const std::size_t size : {0, 1, 100, 100001}) expect_filtered_roots(stream, size);
  const std::uint64_t before = device.counters().launches;
  expect_filtered_roots(stream, 100001);
  EXPECT_EQ(device.counters().launches - before, 2) << "one to clear the chain and one to scan";
}

TEST_P(Scan, GivesASinkTheIndexRankInputAndResult) {
  const std::vector<std::uint32_t> items = random_items<std::uint32_t>(50001);
  const td::Buffer<std::uint32_t> records(device, 3 * items.size());
  const td::Source odd = td::Source(stream.upload(items)).filter([](auto v) { return v % 2 == 1; });
  td::exclusive_scan(stream, odd, [&](const td::SinkItem& item) {
    records.store(3 * item.rank, td::cast<std::uint32_t>(item.index));
    records.store(3 * item.rank + 1, item.input[0]);
    records.store(3 * item.rank + 2, item.result[0]);
  });

  std::vector<std::uint32_t> expected;
  std::uint32_t sum = 0;
  for (std::uint32_t k = 0; k < items.size(); ++k) {
    if (items[k] % 2 == 0) continue;
    expected.insert(expected.end(), {k, items[k], sum});
    sum += items[k];
  }
  EXPECT_TRUE(same_items(stream.download(records.slice(0, expected.size())), expected));
}

template <class T>
void expect_nan_skipped(td::Stream& stream) {
  std::vector<T> x = random_items<T>(50001);
  std::vector<double> cleaned(x.begin(), x.end());
  std::vector<std::uint32_t> present(x.size(), 1);
  for (std::size_t k = 0; k < x.size(); k += 1 + k % 13) {
    x[k] = k % 2 == 0 ? NAN : -NAN;
    cleaned[k] = present[k] = 0;
  }
  const td::Buffer<T> values = stream.upload(x);
  const td::Buffer<T> sums(stream.device(), x.size());
  const td::Buffer<std::uint32_t> counts(stream.device(), x.size());
  td::inclusive_scan(stream, td::nan_to_zero(values), sums);
  td::inclusive_scan(stream, td::not_nan(values), counts);
  EXPECT_TRUE(support::near_items(stream.download(sums), running_sums(cleaned), 0, sizeof(T) == 4 ? 1e-5 : 1e-13));
  EXPECT_TRUE(same_items(stream.download(counts), running_sums(present)));
}

TEST_P(Scan, SkipsAndCountsNan) {
  expect_nan_skipped<float>(stream);
  if (target.has_f64) return expect_nan_skipped<double>(stream);
  EXPECT_TRUE(throws<td::UnsupportedError>("f64", [&] { expect_nan_skipped<double>(stream); }));
}

TEST_P(Scan, RecomputesTilesThatWithholdTheirTotals) {
  expect_sums<std::uint32_t>(stream, 300001, {.withhold_totals = true});
  expect_filtered_roots(stream, 100001, {.withhold_totals = true});
}

TEST_P(Scan, WorksInPlaceAndOnUnalignedSlices) {
  const std::vector<std::uint32_t> items = random_items<std::uint32_t>(100000);
  const td::Buffer<std::uint32_t> buffer = stream.upload(items);
  td::inclusive_scan(stream, buffer.slice(1, 99997), buffer.slice(1, 99997));
  std::vector<std::uint32_t> expected = items;
  std::inclusive_scan(items.begin() + 1, items.end() - 2, expected.begin() + 1);
  EXPECT_TRUE(same_items(stream.download(buffer), expected));
}

TEST_P(Scan, DoesNotLetALongFloatSumSwampItsItems) {
  const td::Buffer<float> sums(device, 65536);
  td::inclusive_scan(stream, stream.upload(std::vector(sums.size(), 0.1F)), sums);
  EXPECT_NEAR(stream.download(sums).back(), 6553.6, 0.03);
}

TEST_P(Scan, FloatsHaveTheSameBitsWhicheverTilesAnswer) {
  // Small tiles give the look-back's tree three levels.
  const td::TileShape tile = {device.properties().kind == td::DeviceKind::Cpu ? 1U : 32U, 2};
  const std::vector<float> items = random_items<float>(2100 * tile.size());
  const td::Buffer<float> x = stream.upload(items);
  const td::Buffer<float> sums(device, x.size());
  td::inclusive_scan(stream, x, sums, td::Monoid::sum(), {.tile = tile});
  const std::vector<float> first = stream.download(sums);
  EXPECT_TRUE(support::near_items(first, running_sums(std::vector<double>(items.begin(), items.end())), 0, 1e-6));
  for (const bool withhold : {false, true}) {
    td::inclusive_scan(stream, x, sums, td::Monoid::sum(), {.tile = tile, .withhold_totals = withhold});
    EXPECT_TRUE(same_items(stream.download(sums), first));
  }
}

TEST_P(Scan, StopsAtACountOnTheDevice) {
  const td::Buffer<std::uint32_t> ones = stream.upload(std::vector<std::uint32_t>(100000, 1));
  const td::Buffer<std::uint32_t> sums(device, ones.size());
  const td::Buffer<std::uint32_t> kept(device, 1);
  for (const std::uint32_t count : {70001, 0, 5, 100000}) {
    td::fill(stream, sums, 0);
    const td::Count on_device(stream.upload(std::vector{count}), ones.size());
    td::inclusive_scan(stream, td::Source(ones).first(on_device), td::Sink(sums).counting(kept));
    std::vector<std::uint32_t> expected(ones.size());
    std::iota(expected.begin(), expected.begin() + count, 1);
    EXPECT_TRUE(same_items(stream.download(sums), expected));
    EXPECT_EQ(stream.download(kept)[0], count);
  }
}

TEST_P(Scan, InPassesCombinesNothingFromPastACountOnTheDevice) {
  constexpr std::uint32_t capacity = 1 << 12;
  const td::Monoid small_sum({0}, [](const td::Value<>& a, const td::Value<>& b) {
    td::check(a < capacity && b < capacity, "an operand did not come from the items");
    return a + b;
  });
  // A scan in place takes several passes where tiles may not wait for each other.
  const td::Buffer<std::uint32_t> sums = stream.upload(std::vector(capacity, 1U));
  const td::Source ones = td::Source(sums).first({stream.upload(std::vector{70U}), capacity});
  // The scan's totals take the memory that this leaves in the pool.
  td::fill(stream, td::Buffer<std::uint32_t>(device, capacity / 64), capacity);
  td::inclusive_scan(stream, ones, sums, small_sum, {.tile = td::TileShape{1, 64}, .withhold_totals = true});
  EXPECT_EQ(stream.download(sums)[69], 70);
}

TEST_P(Scan, TakesUnderOnePercentOfScratch) {
  const td::Device fresh = support::open_device(GetParam(), {});
  td::Stream own(fresh);
  const td::Buffer<std::uint32_t> items(fresh, 1 << 20);
  const td::Buffer<std::uint32_t> sums(fresh, items.size());
  td::inclusive_scan(own, items, sums);
  EXPECT_LT(fresh.counters().peak_bytes - 2 * items.bytes(), items.bytes() / 100);
}

TEST_P(Scan, RefusesBadArgumentsBeforeItWrites) {
  const td::Buffer<std::uint32_t> items = stream.upload(std::vector<std::uint32_t>(100, 7));
  const auto refuses = [&](const std::string& words, const td::Source& source, const td::Sink& sink) {
    return throws<td::ArgumentError>(words, [&] { td::inclusive_scan(stream, source, sink); });
  };
  EXPECT_TRUE(refuses("100 items and the output room for 99", items, td::Buffer<std::uint32_t>(device, 99)));
  EXPECT_TRUE(refuses("u32 and the output holds f32", items, td::Buffer<float>(device, 100)));
  EXPECT_TRUE(refuses("overlaps", items.slice(0, 50), items.slice(1, 50)));
  EXPECT_TRUE(refuses("overlaps", td::Source(items).filter([](auto v) { return v > 0; }), items));
  const td::Source counted = td::Source(items.slice(50)).first({items.slice(0, 1), 50});
  EXPECT_TRUE(refuses("source's count", counted, items.slice(0, 50)));
  EXPECT_TRUE(refuses("belongs to", td::Buffer<std::uint32_t>(td::Device("interpreter"), 100), items));
  EXPECT_TRUE(same_items(stream.download(items), std::vector<std::uint32_t>(100, 7)));
}

TEST(ScanOnTheInterpreter, WorksAtEverySubgroupSizeAndWithNone) {
  for (const std::uint32_t size : {1, 4, 8, 16, 32, 64, 128}) {
    SCOPED_TRACE(size);
    td::Stream stream(support::open_device("interpreter", {.subgroup_size = size}));
    for (const bool withhold : {false, true}) {
      const td::ScanOptions options = {.tile = td::TileShape{128, 4}, .withhold_totals = withhold};
      expect_composed_maps(stream, withhold ? 5001 : 80001, options);
      expect_filtered_roots(stream, 5001, options);
    }
  }
}

TEST(ScanOnWebGpu, CarriesAcrossBindings) {
  td::Stream stream(support::open_device("webgpu", {.segment_bytes = 1 << 16}));
  expect_sums<std::uint32_t>(stream, 1000003);
  expect_filtered_roots(stream, 100001);

  const std::vector<std::uint32_t> items = random_items<std::uint32_t>(200000);
  const td::Buffer<std::uint32_t> sums = td::Buffer<std::uint32_t>(stream.device(), 300000).slice(5003, 199000);
  td::inclusive_scan(stream, stream.upload(items).slice(1000), sums);
  EXPECT_TRUE(same_items(stream.download(sums), running_sums(std::vector(items.begin() + 1000, items.end()))));
}

}  // namespace
