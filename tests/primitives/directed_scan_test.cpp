#include "primitives/affine.hpp"
#include "primitives/any_type.hpp"

namespace directed_scan_test {
namespace {

using affine::Words;
using support::same_items;

DEVICE_SUITE(DirectedScan);

void expect_reverse(td::Stream& stream, std::size_t size, bool inclusive, bool in_place = false) {
  const Words maps = affine::random_maps(size + 9);
  Words expected(size);
  std::uint32_t later = affine::identity;
  for (std::size_t k = size; k-- > 0;) {
    const std::uint32_t with_own = affine::compose(maps[k], later);
    expected[k] = inclusive ? with_own : later;
    later = with_own;
  }
  const auto items = stream.upload(maps);
  const td::Source source = td::Source(items).first(any_type::count_on_device(stream, size, size + 9));
  const auto results = in_place ? items : td::Buffer<std::uint32_t>(stream.device(), size + 9);
  (inclusive ? td::inclusive_scan_reverse : td::exclusive_scan_reverse)(stream, source, results, affine::monoid(), {});
  EXPECT_TRUE(same_items(stream.download(results.slice(0, size)), expected));
}

void expect_by_key(td::Stream& stream, std::size_t size, bool inclusive, bool in_place = false,
                   const td::ScanOptions& options = {}) {
  const Words maps = affine::random_maps(size);
  const Words offsets = affine::random_offsets(size);
  std::vector<std::int32_t> keys;
  for (const std::uint32_t end : offsets) keys.resize(end, static_cast<std::int32_t>(end));
  const auto values = stream.upload(maps);
  const auto results = in_place ? values : td::Buffer<std::uint32_t>(stream.device(), size);
  (inclusive ? td::inclusive_scan_by_key : td::exclusive_scan_by_key)(stream, stream.upload(keys), values, results,
                                                                      affine::monoid(), {}, options);
  EXPECT_TRUE(same_items(stream.download(results), affine::scanned(maps, offsets, inclusive)));
}

/// In place, on the first `count` items.
void expect_along(td::Stream& stream, const td::Axis& axis, bool inclusive, std::optional<std::size_t> count = {}) {
  const auto items_from = [&](std::size_t first) {
    return std::accumulate(axis.shape.begin() + first, axis.shape.end(), std::size_t{1}, std::multiplies<>());
  };
  const std::size_t stride = items_from(axis.number + 1);
  const Words maps = affine::random_maps(items_from(0));
  Words expected = maps;
  for (std::size_t k = 0; k < count.value_or(maps.size()); ++k) {
    if (k / stride % axis.shape[axis.number] == 0) {
      expected[k] = inclusive ? maps[k] : affine::identity;
    } else {
      expected[k] = affine::compose(expected[k - stride], maps[inclusive ? k : k - stride]);
    }
  }
  const td::Buffer<std::uint32_t> items = stream.upload(maps);
  const td::Count used = count ? any_type::count_on_device(stream, *count, maps.size()) : maps.size();
  (inclusive ? td::inclusive_scan_along : td::exclusive_scan_along)(stream, td::Source(items).first(used), axis, items,
                                                                    affine::monoid(), {});
  EXPECT_TRUE(same_items(stream.download(items), expected));
}

TEST_P(DirectedScan, RunsBackwardsFromACountOnTheDevice) { expect_reverse(stream, 40001, true); }
TEST_P(DirectedScan, RestartsWithEachKey) { expect_by_key(stream, 40001, false); }

TEST_P(DirectedScan, RunsBackwardsAndByKeyInPlace) {
  expect_reverse(stream, 40001, false, true);
  expect_by_key(stream, 40001, true, true);
}

TEST(DirectedScanOnWebGpu, RunsBackwardsAcrossBindings) {
  td::Stream stream(support::open_device("webgpu_standard", {.segment_bytes = 1 << 15}));
  expect_reverse(stream, 100001, true);
}

TEST_P(DirectedScan, StopsAnOuterAxisAtACountOnTheDevice) { expect_along(stream, {{3, 130, 7}, 1}, false, 1400); }

TEST_P(DirectedScan, RunsAlongEachAxis) {
  for (const std::size_t axis : {0, 1, 2}) expect_along(stream, {{3, 130, 7}, axis}, true);
}

TEST(DirectedScanOnTheInterpreter, TakesSizesAroundATile) {
  td::Stream stream(support::test_device("interpreter"));
  for (const bool inclusive : {true, false}) {
    for (const std::size_t size : {0, 1, 8191, 8192, 8193}) {
      for (const bool in_place : {true, false}) {
        expect_reverse(stream, size, inclusive, in_place);
        expect_by_key(stream, size, inclusive, in_place);
      }
    }
    expect_by_key(stream, 30001, inclusive, false, {.tile = td::TileShape{64, 8}, .withhold_totals = true});
    for (const std::size_t axis : {0, 1}) {
      for (const std::uint64_t side : {0, 1, 64, 65, 4097}) expect_along(stream, {{side, 3}, axis}, inclusive);
      expect_along(stream, {{2, 9000}, axis}, inclusive);
      for (const std::size_t count : {0, 5, 4480, 4485, 9999})
        expect_along(stream, {{200, 70}, axis}, inclusive, count);
    }
  }
}

TEST(DirectedScanOnTheInterpreter, RefusesWrongShapesAndOverlap) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<float> six(stream.device(), 6);
  const auto refuses = [&](const std::string& words, const td::Axis& axis) {
    return support::throws<td::ArgumentError>(words, [&] { td::inclusive_scan_along(stream, six, axis, six); });
  };
  EXPECT_TRUE(refuses("(2, 3) has no axis 2", {{2, 3}, 2}));
  EXPECT_TRUE(refuses("(2, 4) does not hold 6", {{2, 4}, 0}));
  EXPECT_TRUE(refuses("does not hold 6", {{(1ULL << 63) + 3, 2}, 0}));
  EXPECT_TRUE(
      support::throws<td::ArgumentError>("overlaps", [&] { td::inclusive_scan_reverse(stream, six.slice(1), six); }));
  EXPECT_TRUE(
      support::throws<td::ArgumentError>("overlaps", [&] { td::inclusive_scan_by_key(stream, six, six, six); }));
}

}  // namespace
}  // namespace directed_scan_test
