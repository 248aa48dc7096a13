#include <algorithm>
#include <cstring>

#include "runtime/sample_kernels.hpp"

namespace large_launch_test {
namespace {

using namespace sample_kernels;
using support::same_items;

DEVICE_SUITE(LargeLaunch);

constexpr std::size_t segment_words = 1024;

/// On WebGPU one binding holds `segment_words`. Other devices have no such limit, and must give the same results.
td::Stream with_small_bindings(const std::string& name) {
  const td::Device usual = support::test_device(name);
  return td::Stream(usual.properties().target.binding.by_words
                        ? support::open_device(name, {.segment_bytes = 4 * segment_words})
                        : usual);
}

// A prime period, so that an item in the wrong place shows.
void expect_one_added(td::Stream& stream, std::size_t count) {
  constexpr std::size_t period = 1000003;
  std::vector<float> before(period);
  std::vector<float> after(period);
  std::iota(before.begin(), before.end(), 0.0F);
  std::iota(after.begin(), after.end(), 1.0F);
  const td::Buffer<float> items(stream.device(), count);
  const auto piece = [&](std::size_t first) { return items.slice(first, std::min(period, count - first)); };
  for (std::size_t first = 0; first < count; first += period) {
    stream.write(piece(first), {before.data(), piece(first).size()});
  }
  stream.launch(add<float>(), count, items, 1);
  for (std::size_t first = 0; first < count; first += period) {
    const std::vector<float> actual = stream.download(piece(first));
    ASSERT_EQ(std::memcmp(actual.data(), after.data(), piece(first).bytes()), 0) << "in the items from " << first;
  }
}

TEST_P(LargeLaunch, PassesTheMostWorkgroupsAlongOneAxis) { expect_one_added(stream, 16776961); }

TEST_P(LargeLaunch, PassesABindingOf128MiB) {
  expect_one_added(stream, 33554433);
  device.trim();
}

TEST_P(LargeLaunch, StreamsThroughManySegmentsWithAHalo) {
  td::Stream small = with_small_bindings(GetParam());
  const td::Kernel kernel("neighbours", [](const td::In<std::uint32_t>& in, const td::Out<std::uint32_t>& out) {
    const auto i = td::global_index();
    out.store(i, in[i] + in[i + 2]);
  });
  constexpr std::size_t count = 300 * segment_words + 7;
  const Words items = support::random_items<std::uint32_t>(count + 5);
  const td::Buffer<std::uint32_t> out = td::Buffer<std::uint32_t>(small.device(), count + 1).slice(1);
  small.launch(kernel, count, small.upload(items).slice(3), out);
  Words expected(count);
  for (std::size_t k = 0; k < count; ++k) expected[k] = items[k + 3] + items[k + 5];
  const td::Buffer<std::uint32_t> copied(small.device(), count);
  small.copy(copied, out);
  EXPECT_TRUE(same_items(small.download(copied), expected));
}

TEST_P(LargeLaunch, ACountOnTheDeviceEndsInAnySegment) {
  td::Stream small = with_small_bindings(GetParam());
  Words expected(20 * segment_words);
  const td::Buffer<std::uint32_t> items = small.upload(expected);
  small.launch(add(), td::Count(small.upload(Words{12345}), items.size()), items, 1);
  std::fill_n(expected.begin(), 12345, 1);
  EXPECT_TRUE(same_items(small.download(items), expected));
}

Words reversed_on(td::Stream& stream, const Words& items) {
  const td::Kernel kernel("reverse", [](const td::In<std::uint32_t>& in, const td::Out<std::uint32_t>& out) {
    out.store(td::global_index(), in[in.size() - 1 - td::global_index()]);
  });
  const td::Buffer<std::uint32_t> out(stream.device(), items.size() - 3);
  stream.launch(kernel, out.size(), stream.upload(items).slice(3), out);
  return stream.download(out);
}

TEST_P(LargeLaunch, RandomAccessBindsSeveralSegments) {
  td::Stream small = with_small_bindings(GetParam());
  const Words items = ramp(5 * segment_words + 9);
  EXPECT_TRUE(same_items(reversed_on(small, items), {items.rbegin(), items.rend() - 3}));
}

TEST_P(LargeLaunch, RandomAccessPastTheBindingsIsRefusedWithTheLimit) {
  td::Stream small = with_small_bindings(GetParam());
  // With the first size the input alone has too many segments, and with the second the output is one too many.
  for (const std::size_t segments : {target.binding.max_bindings + 1, target.binding.max_bindings}) {
    const Words items = ramp(segments * segment_words);
    if (target.binding.by_words) {
      EXPECT_TRUE(support::throws<td::UnsupportedError>(" of 4 KiB", [&] { reversed_on(small, items); }));
    } else {
      EXPECT_TRUE(same_items(reversed_on(small, items), {items.rbegin(), items.rend() - 3}));
    }
  }
}

}  // namespace
}  // namespace large_launch_test
