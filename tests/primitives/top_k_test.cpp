#include <algorithm>

#include "primitives/affine.hpp"
#include "primitives/any_type.hpp"

namespace top_k_test {
namespace {

using affine::Words;
using WordBuffer = td::Buffer<std::uint32_t>;

DEVICE_SUITE(TopK);

void expect_first(td::Stream& stream, const any_type::Column& keys, td::DType type, std::size_t k, td::Order order) {
  Words sorted(keys.size());
  std::iota(sorted.begin(), sorted.end(), 0U);
  std::ranges::stable_sort(sorted, [&](auto a, auto b) {
    return order == td::Order::Ascending ? any_type::precedes(keys[a], keys[b]) : any_type::precedes(keys[b], keys[a]);
  });
  const td::Source items = td::Source(numbers::upload(stream, keys, type)).with_index(td::DType::U32);
  const td::Count on_device = any_type::count_on_device(stream, k, k + 2);
  const WordBuffer indices(stream.device(), k + 2);
  const td::Sink sink = td::Sink::zip({td::Buffer<>(stream.device(), type, k + 2), indices});
  if (k < keys.size()) {
    td::kth_element(stream, items, on_device, sink, order);
    EXPECT_EQ(stream.download(indices)[0], sorted[k]);
  }
  const WordBuffer taken(stream.device(), 1);
  td::top_k(stream, items, on_device, sink.counting(taken), order);
  sorted.resize(std::min(k, keys.size()));
  EXPECT_TRUE(support::same_items(stream.download(indices.slice(0, stream.download(taken)[0])), sorted));
}

TEST_P(TopK, AgreesWithAStableSort) {
  const std::vector<float> random = support::random_items<float>(40001);
  expect_first(stream, {random.begin(), random.end()}, td::DType::F32, 100, td::Order::Descending);
  expect_first(stream, any_type::random_edge_values(td::DType::F32, 40001), td::DType::F32, 9000,
               td::Order::Descending);
}

TEST_P(TopK, FindsAFewAmongManyWithTies) {
  expect_first(stream, any_type::random_edge_values(td::DType::F32, 90001), td::DType::F32, 3, td::Order::Descending);
  const std::vector<float> random = support::random_items<float>(90001);
  any_type::Column keys(random.begin(), random.end());
  keys[90000] = keys[89999] = keys[7] = 2;
  expect_first(stream, keys, td::DType::F32, 3, td::Order::Descending);
}

TEST(TopKOnTheInterpreter, FindsKeptItemsAtTheEndOfTheOrderAfterBlocksWithNone) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Source zeros = td::Source(stream.upload(Words(70000))).with_index(td::DType::U32);
  const WordBuffer indices = stream.upload(Words(3));
  td::top_k(stream, zeros.filter([](auto, auto index) { return index == 50000 || index == 69999; }), 3,
            td::Sink::zip({WordBuffer(stream.device(), 3), indices}));
  EXPECT_EQ(stream.download(indices), (Words{50000, 69999, 0}));
}

TEST(TopKOnTheInterpreter, TakesEveryTypeAndAnyK) {
  td::Stream stream(support::test_device("interpreter"));
  for (const td::DType type : any_type::all) {
    expect_first(stream, any_type::random_edge_values(type, 300), type, 170, td::Order::Ascending);
  }
  for (const std::size_t size : {0, 1, 50}) {
    for (const std::size_t k : {0, 49, 50, 51}) {
      expect_first(stream, any_type::random_edge_values(td::DType::I16, size), td::DType::I16, k,
                   td::Order::Descending);
    }
  }
}

TEST(TopKOnTheInterpreter, CountsOnlyKeptItems) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Source odd = td::Source(stream.upload(Words{8, 3, 6, 7})).filter([](auto key) { return key % 2 == 1; });
  const WordBuffer found = stream.upload(Words(3));
  td::top_k(stream, odd, 3, found);
  EXPECT_EQ(stream.download(found), (Words{7, 3, 0}));
  EXPECT_TRUE(support::throws<td::ArgumentError>("no item 4 among 4", [&] { td::kth_element(stream, odd, 4, found); }));
  EXPECT_TRUE(support::throws<td::ExecutionError>("k is not below", [&] {
    td::kth_element(stream, odd, 2, found);
    stream.synchronize();
  }));
}

}  // namespace
}  // namespace top_k_test
