#include <algorithm>
#include <numeric>

#include "primitives/any_type.hpp"

namespace {

DEVICE_SUITE(Sorted);

any_type::Column ascending_values(td::DType type, std::size_t size, std::uint64_t seed) {
  any_type::Column values = any_type::random_edge_values(type, size, seed);
  std::ranges::stable_sort(values, any_type::precedes);
  return values;
}

void expect_bounds(td::Stream& stream, td::DType type, std::size_t size) {
  const any_type::Column sorted = ascending_values(type, size, 1);
  const any_type::Column needles = numbers::edge_values(type);
  any_type::Column lower;
  any_type::Column upper;
  for (const any_type::Exact needle : needles) {
    const auto equal = std::ranges::equal_range(sorted, needle, any_type::precedes);
    lower.push_back(equal.begin() - sorted.begin());
    upper.push_back(equal.end() - sorted.begin());
  }
  const td::Buffer<std::uint32_t> found(stream.device(), needles.size());
  td::lower_bound(stream, numbers::upload(stream, sorted, type), numbers::upload(stream, needles, type), found);
  EXPECT_TRUE(any_type::holds(stream, found, lower));
  td::upper_bound(stream, numbers::upload(stream, sorted, type), numbers::upload(stream, needles, type), found);
  EXPECT_TRUE(any_type::holds(stream, found, upper));
}

// Each key carries its position among all the keys, which shows whether equal ones kept their order.
void expect_merged(td::Stream& stream, td::DType type, std::size_t a_size, std::size_t b_size,
                   std::optional<std::size_t> b_in_use = {}) {
  any_type::Column keys = ascending_values(type, a_size, 1);
  std::ranges::copy(ascending_values(type, b_size, 2), std::back_inserter(keys));
  std::vector<std::uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const td::Buffer<> all_keys = numbers::upload(stream, keys, type);
  const td::Buffer<> positions = stream.upload(order);
  const td::Source a = td::Source::zip({all_keys.slice(0, a_size), positions.slice(0, a_size)});
  const td::Source b = td::Source::zip({all_keys.slice(a_size), positions.slice(a_size)});
  const td::Buffer<> merged_keys(stream.device(), type, keys.size());
  const td::Buffer<std::uint32_t> merged(stream.device(), keys.size());
  const td::Buffer<std::uint32_t> count(stream.device(), 1);
  td::merge(stream, a, b_in_use ? b.first(any_type::count_on_device(stream, *b_in_use, b_size)) : b,
            td::Sink::zip({merged_keys, merged}).counting(count));

  order.resize(a_size + b_in_use.value_or(b_size));
  std::ranges::stable_sort(order, any_type::precedes, [&](std::uint32_t k) { return keys[k]; });
  any_type::Column expected_keys;
  for (const std::uint32_t k : order) expected_keys.push_back(keys[k]);
  EXPECT_EQ(stream.download(count)[0], order.size());
  EXPECT_TRUE(support::same_items(stream.download(merged.slice(0, order.size())), order));
  EXPECT_TRUE(any_type::holds(stream, merged_keys.slice(0, order.size()), expected_keys));
}

TEST_P(Sorted, SearchesFloatsInNumPysOrder) {
  for (const std::size_t size : {0, 1, 1000}) expect_bounds(stream, td::DType::F32, size);
}

TEST_P(Sorted, MergesStablyAroundEveryTileBoundary) {
  const std::vector<std::pair<std::size_t, std::size_t>> sizes = {{0, 0},     {0, 5},    {1793, 0},     {896, 896},
                                                                  {1, 16384}, {3583, 1}, {20000, 13001}};
  for (const auto& [a, b] : sizes) expect_merged(stream, td::DType::F32, a, b);
}

TEST_P(Sorted, MergesWideKeysWithACountOnTheDevice) {
  for (const std::size_t in_use : {0, 1279, 20000}) expect_merged(stream, td::DType::I64, 1281, 20000, in_use);
}

TEST(SortedOnTheInterpreter, SearchesAndMergesEveryType) {
  td::Stream stream(support::test_device("interpreter"));
  for (const td::DType type : any_type::all) {
    SCOPED_TRACE(td::name_of(type));
    expect_bounds(stream, type, 100);
    expect_merged(stream, type, 1500, 700);
  }
}

TEST(SortedOnTheInterpreter, SearchesTuplesUpToACountOnTheDevice) {
  td::Stream stream(support::test_device("interpreter"));
  const auto pairs = [&](const std::vector<int>& major, const std::vector<float>& minor) {
    return td::Source::zip({stream.upload(major), stream.upload(minor)});
  };
  const td::Buffer<std::int8_t> found(stream.device(), 3);
  td::upper_bound(stream, pairs({1, 1, 2, 0}, {5, 7, 0, 0}).first(any_type::count_on_device(stream, 3, 4)),
                  pairs({1, 0, 9}, {5, 9, 0}), found);
  EXPECT_EQ(stream.download(found), (std::vector<std::int8_t>{1, 0, 3}));
}

TEST(SortedOnTheInterpreter, StaysInRangeWhenTheSourcesAreNotSorted) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<int> items = stream.upload(support::random_items<int>(40000));
  td::merge(stream, items.slice(0, 20000), items.slice(20000), td::Buffer<int>(stream.device(), 40000));
  EXPECT_TRUE(support::throws<td::ExecutionError>("not sorted", [&] { stream.synchronize(); }));
}

TEST(SortedOnTheInterpreter, RefusesBadArguments) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<int> ints(stream.device(), 300);
  const td::Buffer<float> floats(stream.device(), 300);
  const td::Buffer<std::uint8_t> bytes(stream.device(), 300);
  const std::vector<std::pair<std::string, std::function<void()>>> mistakes = {
      {"the needles f32", [&] { td::lower_bound(stream, ints, floats, ints); }},
      {"u8 cannot hold", [&] { td::lower_bound(stream, ints, ints, bytes); }},
      {"upper_bound: an output overlaps", [&] { td::upper_bound(stream, ints, ints, ints); }},
      {"of i32 and of f32", [&] { td::merge(stream, ints, floats, ints); }},
      {"room for 300", [&] { td::merge(stream, ints, ints, ints); }},
      {"merge: an output overlaps", [&] { td::merge(stream, ints.slice(0, 9), ints.slice(9), ints); }},
  };
  for (const auto& [message, call] : mistakes) EXPECT_TRUE(support::throws<td::ArgumentError>(message, call));
}

}  // namespace
