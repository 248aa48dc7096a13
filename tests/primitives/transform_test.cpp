#include "support/checks.hpp"
#include "support/devices.hpp"

namespace transform_test {
namespace {

using support::random_items;
using support::same_items;
using Word = td::Value<std::uint32_t>;
using Words = std::vector<std::uint32_t>;

DEVICE_SUITE(Transform);

template <class T>
void expect_copy(td::Stream& stream, std::size_t size, std::size_t from, std::size_t to) {
  const std::vector<T> items = random_items<T>(size + 8, 1);
  std::vector<T> expected = random_items<T>(size + 8, 2);
  const td::Buffer<T> whole = stream.upload(expected);
  td::transform(stream, stream.upload(items).slice(from, size), whole.slice(to, size));
  for (std::size_t k = 0; k < size; ++k) expected[to + k] = items[from + k];
  EXPECT_TRUE(same_items(stream.download(whole), expected)) << size << " items from " << from << " to " << to;
}

TEST_P(Transform, CopiesAnySizeAtAnyAlignment) {
  for (const std::size_t size : {0, 1, 1023, 1024, 1025, 16384, 16385}) {
    expect_copy<std::uint32_t>(stream, size, 0, 0);
    expect_copy<std::uint32_t>(stream, size, 1, 3);
    expect_copy<std::uint8_t>(stream, size, 0, 0);
    expect_copy<std::uint64_t>(stream, size, 2, 1);
  }
}

TEST_P(Transform, MapsSeveralBuffersToSeveralOfOtherWidths) {
  const Words a = random_items<std::uint32_t>(5001, 1);
  const std::vector<std::uint16_t> b = random_items<std::uint16_t>(a.size(), 2);
  const td::Buffer<std::uint64_t> products(device, a.size());
  const td::Buffer<bool> flags(device, a.size());
  const td::Source pairs = td::Source::zip({stream.upload(a), stream.upload(b)});
  const auto both = [](const Word& x, const td::Value<std::uint16_t>& y) {
    return td::Tuple{td::cast<std::uint64_t>(x) * td::cast<std::uint64_t>(y), y < 999};
  };
  td::transform(stream, pairs.map(both), td::Sink::zip({products, flags}));
  const auto actual_products = stream.download(products);
  const auto actual_flags = stream.download(flags);
  for (std::size_t k = 0; k < a.size(); ++k) {
    ASSERT_EQ(actual_products[k], std::uint64_t{a[k]} * b[k]) << k;
    ASSERT_EQ(actual_flags[k], b[k] < 999 ? 1 : 0) << k;
  }
}

TEST_P(Transform, WorksInPlaceAndANewParamCompilesNothing) {
  Words items = random_items<std::uint32_t>(3000);
  const td::Buffer<std::uint32_t> buffer = stream.upload(items);
  const auto scale = [&](std::uint32_t factor) {
    td::transform(stream, td::Source(buffer).map([&](const Word& x) { return x * td::param(factor); }), buffer);
    return device.counters().compiles;
  };
  EXPECT_EQ(scale(3), scale(5));
  for (std::uint32_t& item : items) item *= 15;
  EXPECT_TRUE(same_items(stream.download(buffer), items));
}

TEST_P(Transform, GathersAndScattersThroughCapturedBuffers) {
  const td::Buffer<std::uint32_t> table = stream.upload(Words{10, 20, 30});
  const td::Buffer<std::uint32_t> out(device, 4);
  const td::Source gathered = td::Source(stream.upload(Words{2, 0, 7, 1})).map([&](const Word& k) { return table[k]; });
  td::transform(stream, gathered, [&](const td::SinkItem& item) { out.store(3 - item.index, item.result[0]); });
  EXPECT_EQ(stream.download(out), (Words{20, 0, 10, 30}));
}

TEST_P(Transform, StopsAtACountOnTheDevice) {
  const Words items = random_items<std::uint32_t>(20000);
  const td::Buffer<std::uint32_t> out(device, items.size());
  td::fill(stream, out, 7);
  td::transform(stream, td::Source(stream.upload(items)).first({stream.upload(Words{17001}), items.size()}), out);
  Words expected(items.begin(), items.begin() + 17001);
  expected.resize(items.size(), 7);
  EXPECT_TRUE(same_items(stream.download(out), expected));
}

TEST_P(Transform, RefusesWhatItCannotDo) {
  const td::Buffer<std::uint32_t> items(device, 10);
  const auto refused = [&](const std::string& words, const td::Source& source, const td::Sink& sink) {
    return support::throws<td::ArgumentError>(words, [&] { td::transform(stream, source, sink); });
  };
  EXPECT_TRUE(refused("room for 9", items, td::Buffer<std::uint32_t>(device, 9)));
  EXPECT_TRUE(refused("the output holds", items, td::Buffer<float>(device, 10)));
  EXPECT_TRUE(refused("overlap", items.slice(0, 9), items.slice(1)));
  EXPECT_TRUE(refused("takes no filter", td::Source(items).filter([](const Word& x) { return x > 0; }), items));
  EXPECT_TRUE(support::throws<td::ArgumentError>("-1 is not a value of u32", [&] { td::fill(stream, items, -1); }));
}

}  // namespace
}  // namespace transform_test
