#include <algorithm>
#include <numeric>

#include "primitives/any_type.hpp"

namespace {

DEVICE_SUITE(Gather);

// Gathers by a permutation, and scatters by it to undo that.
void expect_permuted_and_back(td::Stream& stream, td::DType type, td::DType index_type, std::size_t size) {
  const any_type::Column items = any_type::random_edge_values(type, size);
  any_type::Column order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(size));
  any_type::Column expected;
  for (const any_type::Exact index : order) expected.push_back(items[static_cast<std::size_t>(index)]);

  const td::Buffer<> indices = numbers::upload(stream, order, index_type);
  const td::Buffer<> permuted(stream.device(), type, size);
  td::gather(stream, numbers::upload(stream, items, type), indices, permuted);
  EXPECT_TRUE(any_type::holds(stream, permuted, expected));
  const td::Buffer<> restored(stream.device(), type, size);
  td::scatter(stream, permuted, indices, restored);
  EXPECT_TRUE(any_type::holds(stream, restored, items));
}

template <class T, class Combine>
void expect_combined(td::Stream& stream, const td::Monoid& op, const Combine& combine) {
  std::vector<T> expected = support::random_items<T>(200, 2);
  const td::Buffer<T> targets = stream.upload(expected);
  const std::vector<T> values = support::random_items<T>(3001, 3);
  std::vector<std::uint32_t> indices = support::random_items<std::uint32_t>(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    indices[k] %= 190;
    expected[indices[k]] = combine(expected[indices[k]], values[k]);
  }
  td::scatter(stream, stream.upload(values), stream.upload(indices), targets, op);
  EXPECT_TRUE(support::same_items(stream.download(targets), expected));
}

TEST_P(Gather, PermutesNarrowItemsAndScatterUndoesIt) {
  for (const std::size_t size : {0, 1, 1024, 16385})
    expect_permuted_and_back(stream, td::DType::I16, td::DType::I32, size);
}

TEST_P(Gather, ReportsAnIndexOutOfRange) {
  const td::Buffer<std::int16_t> items = stream.upload(std::vector<std::int16_t>{5, 6});
  for (const std::int32_t bad : {2, -1}) {
    const td::Buffer<std::int16_t> found = stream.upload(std::vector<std::int16_t>{9, 9});
    td::gather(stream, items, stream.upload(std::vector{1, bad}), found);
    EXPECT_TRUE(support::throws<td::ExecutionError>("gather: an index is out of range", [&] { stream.synchronize(); }));
    td::scatter(stream, items, stream.upload(std::vector{bad, bad}), found);
    EXPECT_TRUE(
        support::throws<td::ExecutionError>("scatter: an index is out of range", [&] { stream.synchronize(); }));
    stream.clear_poison(found);
    EXPECT_EQ(stream.download(found), (std::vector<std::int16_t>{6, 0}));
  }
}

TEST_P(Gather, ScattersWithAtomics) {
  expect_combined<std::uint64_t>(stream, td::Monoid::sum(), std::plus<>());
  expect_combined<std::int32_t>(stream, td::Monoid::minimum(), std::ranges::min);
}

TEST_P(Gather, ScattersWithAnyOperationThatCommutes) {
  expect_combined<float>(stream, td::Monoid::maximum(), std::ranges::max);
  expect_combined<std::int32_t>(stream, td::Monoid({0}, [](auto a, auto b) { return a ^ b; }).commutative(),
                                std::bit_xor<>());
}

TEST_P(Gather, MasksEveryItem) {
  const td::Buffer<bool> flags(device, 5);
  const td::Source items = td::Source(stream.upload(std::vector{1, -2, 3, 4, 5})).filter([](auto v) { return v != 4; });
  td::mask(stream, items, [](auto v) { return v > 0; }, flags);
  EXPECT_EQ(stream.download(flags), (std::vector<std::uint8_t>{1, 0, 1, 0, 1}));
}

TEST(GatherOnTheInterpreter, MovesEveryTypeByEveryIndexType) {
  td::Stream stream(support::test_device("interpreter"));
  for (const td::DType type : any_type::all) {
    SCOPED_TRACE(td::name_of(type));
    expect_permuted_and_back(stream, type, td::is_integer(type) ? type : td::DType::U32, 127);
  }
}

TEST(GatherOnTheInterpreter, ScattersWithAnyOperation) {
  td::Stream stream(support::test_device("interpreter"));
  expect_combined<std::int64_t>(stream, td::Monoid::maximum(), std::ranges::max);
  expect_combined<std::uint8_t>(stream, td::Monoid::sum(), std::plus<>());
  expect_combined<std::uint32_t>(stream, td::Monoid::product(), std::multiplies<>());
  expect_combined<double>(stream, td::Monoid::minimum(), std::ranges::min);
}

TEST(GatherOnTheInterpreter, CombinesKeptTuplesInTheirOrder) {
  td::Stream stream(support::test_device("interpreter"));
  // An item is a number and the power of ten above it, and the operation writes one's digits after the other's.
  const td::Monoid append(
      {0, 1}, [](auto a, auto a_scale, auto b, auto b_scale) { return td::Tuple{a * b_scale + b, a_scale * b_scale}; });
  const td::Source digits =
      td::Source::zip({stream.upload(std::vector{1, 2, 3, 4, 5, 6}), stream.upload(std::vector(6, 10))});
  const td::Source indices =
      td::Source(stream.upload(std::vector{1, 0, -1, 1, 1, 0})).filter([](auto k) { return k >= 0; });
  const td::Buffer<int> written = stream.upload(std::vector{7, 8, 9});
  td::scatter(stream, digits.first(any_type::count_on_device(stream, 5, 6)), indices,
              td::Sink::zip({written, stream.upload(std::vector(3, 10))}), append);
  EXPECT_EQ(stream.download(written), (std::vector{72, 8145, 9}));
}

TEST(GatherOnTheInterpreter, FusesIntoAnotherPrimitiveAndHeedsCountsAndFilters) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Source items =
      td::Source(stream.upload(std::vector{1, 10, 100})).first(any_type::count_on_device(stream, 2, 3));
  const td::Source indices = stream.upload(std::vector{1, 2, 1, 0});
  const td::Buffer<int> sum(stream.device(), 1);
  td::reduce(stream, td::gathered(items, indices.filter([](auto k) { return k != 2; })), sum);
  EXPECT_EQ(stream.download(sum)[0], 21);
  td::reduce(stream, td::gathered(items, indices), sum);
  EXPECT_TRUE(support::throws<td::ExecutionError>("out of range", [&] { stream.synchronize(); }));
}

TEST(GatherOnTheInterpreter, RefusesBadArguments) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<int> ints(stream.device(), 4);
  const td::Buffer<int> others(stream.device(), 4);
  const td::Buffer<float> floats(stream.device(), 4);
  const std::vector<std::pair<std::string, std::function<void()>>> mistakes = {
      {"one integer, not f32", [&] { td::gather(stream, ints, floats, others); }},
      {"gather: an output overlaps", [&] { td::gather(stream, ints, others, ints); }},
      {"scatter: an output overlaps", [&] { td::scatter(stream, ints, others, ints); }},
      {"the targets hold f32", [&] { td::scatter(stream, ints, others, floats); }},
      {"4 and 3 items", [&] { td::scatter(stream, ints, ints.slice(1), others); }},
      {"must be buffers", [&] { td::scatter(stream, ints, ints, [](const td::SinkItem&) {}); }},
      {"mask: the results are bool", [&] { td::mask(stream, ints, [](auto v) { return v > 0; }, others); }},
  };
  for (const auto& [message, call] : mistakes) EXPECT_TRUE(support::throws<td::ArgumentError>(message, call));
}

}  // namespace
