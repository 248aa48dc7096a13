#include <algorithm>

#include "runtime/sample_kernels.hpp"

namespace buffer_test {
namespace {

using namespace sample_kernels;
using support::same_items;
using support::throws;
using Bytes = std::vector<std::uint8_t>;

DEVICE_SUITE(Buffers);

TEST_P(Buffers, FreedMemoryIsReusedUntilItIsTrimmed) {
  const td::Device fresh = support::open_device(GetParam(), {});
  for (std::uint64_t turn = 0; turn < 20; ++turn) {
    const td::Buffer<std::uint8_t> buffer(fresh, (1 << 20) - turn);
    EXPECT_EQ(fresh.counters().bytes_in_use, 1 << 20);
    EXPECT_LT(fresh.counters().pooled_bytes, 4096);
  }
  EXPECT_EQ(fresh.counters().bytes_in_use, 0);
  EXPECT_EQ(fresh.counters().peak_bytes, 1 << 20);
  EXPECT_GE(fresh.counters().pooled_bytes, 1 << 20);
  fresh.trim();
  EXPECT_EQ(fresh.counters().pooled_bytes, 0);
}

TEST_P(Buffers, PassingTheLimitIsAnErrorThatLeavesTheDeviceUsable) {
  const td::Device small = support::open_device(GetParam(), {.memory_limit = 1 << 20});
  {
    const td::Buffer<std::uint8_t> most(small, 700000);
    EXPECT_TRUE(throws<td::OutOfMemoryError>("the limit is 1 MiB", [&] { td::Buffer<std::uint8_t>(small, 400000); }));
  }
  EXPECT_TRUE(adds_correctly(small, 100000));
  EXPECT_LE(small.counters().bytes_in_use + small.counters().pooled_bytes, 1 << 20);
}

TEST_P(Buffers, MoreThanTheDeviceHasIsAnError) {
  for (const std::uint64_t size : {1ULL << 45, 1ULL << 62, ~0ULL}) {
    EXPECT_TRUE(throws<td::OutOfMemoryError>("cannot allocate", [&] { td::Buffer<double>(device, size); }));
  }
  EXPECT_TRUE(adds_correctly(device));
}

TEST_P(Buffers, TransfersOfAnyAlignmentTouchOnlyTheirBytes) {
  Bytes expected = support::random_items<std::uint8_t>(9000);
  const td::Buffer<std::uint8_t> whole = stream.upload(expected);
  for (const std::ptrdiff_t first : {0, 1, 2, 3, 4095}) {
    for (const std::size_t size : {0, 1, 2, 5, 8, 4099}) {
      const Bytes piece = support::random_items<std::uint8_t>(size, first + size);
      stream.write(whole.slice(first, size), piece);
      std::ranges::copy(piece, expected.begin() + first);
      EXPECT_TRUE(same_items(stream.download(whole.slice(first, size)), piece));
      ASSERT_TRUE(same_items(stream.download(whole), expected)) << size << " bytes at " << first;
    }
  }
}

TEST_P(Buffers, CopiesOfAnyAlignmentTouchOnlyTheirBytes) {
  Bytes expected = support::random_items<std::uint8_t>(4000, 1);
  const Bytes other = support::random_items<std::uint8_t>(4000, 2);
  const td::Buffer<std::uint8_t> whole = stream.upload(expected);
  const td::Buffer<std::uint8_t> origin = stream.upload(other);
  for (const auto& [to, from, size] : {std::tuple(0, 8, 1000), {1, 8, 1000}, {4, 3, 997}, {7, 7, 1}, {5, 5, 0}}) {
    stream.copy(whole.slice(to, size), origin.slice(from, size));
    std::copy_n(other.begin() + from, size, expected.begin() + to);
    stream.copy(whole.slice(2000 + from, size), whole.slice(to, size));
    std::copy_n(other.begin() + from, size, expected.begin() + 2000 + from);
    ASSERT_TRUE(same_items(stream.download(whole), expected)) << size << " bytes from " << from << " to " << to;
  }
}

TEST_P(Buffers, WrongSlicesAndTransfersAreRefused) {
  const td::Buffer<std::uint8_t> bytes(device, 10);
  const td::Buffer<float> floats(device, 10);
  const auto refused = [](const std::string& words, const td::Body& call) {
    return throws<td::ArgumentError>(words, call);
  };
  EXPECT_TRUE(refused("item 11 is past", [&] { bytes.slice(11); }));
  EXPECT_TRUE(refused("do not fit", [&] { bytes.slice(2, ~0ULL); }));
  EXPECT_TRUE(refused("not whole items of u32", [&] { bytes.slice(1, 8).reinterpret<std::uint32_t>(); }));
  EXPECT_TRUE(refused("holds u8, not f32", [&] { td::Buffer<float>(td::Buffer<>(bytes)).size(); }));
  EXPECT_TRUE(refused("no buffer holds UIndex", [&] { td::Buffer<>(device, td::DType::UIndex, 1); }));
  EXPECT_TRUE(refused("has 10 bytes and the host's side 9", [&] { stream.write(bytes, Bytes(9)); }));
  EXPECT_TRUE(refused("before it was allocated", [&] { stream.download(td::Buffer<float>()); }));
  EXPECT_TRUE(refused("from 10 items of u8 to 10 of f32", [&] { stream.copy(floats, bytes); }));
  EXPECT_TRUE(refused("overlap", [&] { stream.copy(bytes.slice(0, 6), bytes.slice(4)); }));
  EXPECT_TRUE(refused("one u32 or u64", [&] { td::Count(floats.slice(0, 1), 5); }));
}

TEST_P(Buffers, OfAnotherDeviceAreRefused) {
  const td::Buffer<std::uint32_t> foreign(td::Device("interpreter", {}), 4);
  const std::string words = "a buffer belongs to interpreter:0";
  EXPECT_TRUE(throws<td::ArgumentError>(words, [&] { stream.download(foreign); }));
  EXPECT_TRUE(throws<td::ArgumentError>(words, [&] { stream.copy(foreign.slice(2), foreign.slice(0, 2)); }));
  EXPECT_TRUE(throws<td::ArgumentError>(words, [&] { stream.launch(add(), 4, foreign, 1); }));
}

}  // namespace
}  // namespace buffer_test
