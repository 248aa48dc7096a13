#include <algorithm>
#include <numeric>

#include "primitives/any_type.hpp"

namespace order_statistics_test {
namespace {

using Words = std::vector<std::uint32_t>;

DEVICE_SUITE(OrderStatistics);

/// Of the two columns of a matrix, with many ties.
void expect_ranks(td::Stream& stream, std::size_t length, const Words& ranks_of_a_line) {
  Words items = support::random_items<std::uint32_t>(2 * length);
  for (std::uint32_t& item : items) item = item % 3 == 0 ? item % 5 : item;
  std::array<Words, 2> sorted;
  for (std::size_t k = 0; k < items.size(); ++k) sorted.at(k % 2).push_back(items[k]);
  for (Words& line : sorted) std::ranges::sort(line);
  Words ranks;
  Words expected;
  std::vector<std::uint64_t> lesser;
  for (const std::uint32_t rank : ranks_of_a_line) {
    for (const Words& line : sorted) {
      ranks.push_back(rank);
      expected.push_back(line[std::min<std::size_t>(rank, length - 1)]);
      lesser.push_back(std::ranges::lower_bound(line, expected.back()) - line.begin());
    }
  }
  const td::Buffer<std::uint32_t> found(stream.device(), ranks.size());
  const td::Buffer<std::uint64_t> below(stream.device(), ranks.size());
  td::order_statistics(stream, stream.upload(items), {{length, 2}, 0}, stream.upload(ranks),
                       [&](const td::SinkItem& slot) {
                         found.store(slot.rank, slot.result[0]);
                         below.store(slot.rank, slot.result[1]);
                       });
  EXPECT_EQ(stream.download(found), expected) << length;
  EXPECT_EQ(stream.download(below), lesser) << length;
}

TEST_P(OrderStatistics, AgreeWithASortAtEveryKindOfLength) {
  for (const std::uint32_t length : {7, 300, 9000, 40000}) {
    expect_ranks(stream, length, {length / 7, length / 2, length / 2 + 1, length / 2 + 1, length + 5});
  }
}

TEST(OrderStatisticsOnTheInterpreter, TakeAnyNumberOfRanks) {
  td::Stream stream(support::test_device("interpreter"));
  Words ranks(40);
  std::iota(ranks.begin(), ranks.end(), 0U);
  expect_ranks(stream, 50, ranks);
}

TEST(OrderStatisticsOnTheInterpreter, RefuseRanksThatDoNotSuitTheLines) {
  td::Stream stream(support::test_device("interpreter"));
  const auto items = stream.upload(Words(6));
  const td::Buffer<std::uint32_t> out(stream.device(), 6);
  const td::Axis rows = {{2, 3}, 1};
  EXPECT_TRUE(support::throws<td::ArgumentError>("3 ranks are not as many for each of 2 lines", [&] {
    td::order_statistics(stream, items, rows, items.slice(3), out);
  }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("ascend and are below the length 3",
                                                 [&] { td::partition_along(stream, items, rows, {2, 1}, out); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("k is 4", [&] { td::top_k_along(stream, items, rows, 4, out); }));
}

TEST_P(OrderStatistics, PartitionTellsTheSinkWhereEachItemWas) {
  const td::Buffer<std::uint32_t> origins(device, 8);
  td::partition_along(stream, stream.upload(Words{9, 2, 7, 2, 1, 5, 4, 0}), {{2, 4}, 1}, {1},
                      [&](const td::SinkItem& item) { origins.store(item.rank, td::cast<std::uint32_t>(item.index)); });
  EXPECT_EQ(stream.download(origins), (Words{1, 3, 0, 2, 7, 4, 5, 6}));
}

TEST_P(OrderStatistics, FirstMatchGivesTheEarliestOfEqualItems) {
  Words items(3000);
  for (std::uint32_t k = 0; k < items.size(); ++k) items[k] = k % 700 * 2;
  const td::Buffer<std::int64_t> found(device, 4);
  td::graph::first_match(stream, stream.upload(items), stream.upload(Words{1398, 0, 3, 10}), found);
  EXPECT_EQ(stream.download(found), (std::vector<std::int64_t>{699, 0, -1, 5}));
}

// The table is nearly half full, so neighbouring threads probe different numbers of cells whatever the hash's seed.
TEST_P(OrderStatistics, FirstMatchFindsEveryItemOfACrowdedTable) {
  std::vector<std::int64_t> items(30000);
  std::iota(items.begin(), items.end(), 0);
  const auto stored = stream.upload(items);
  const td::Buffer<std::int64_t> found(device, items.size());
  td::graph::first_match(stream, stored, stored, found);
  EXPECT_EQ(stream.download(found), items);
}

}  // namespace
}  // namespace order_statistics_test
