#include <chrono>
#include <future>

#include "runtime/sample_kernels.hpp"

namespace stream_test {
namespace {

using namespace sample_kernels;
using support::same_items;
using support::throws;

DEVICE_SUITE(Streams);

TEST_P(Streams, WrongArgumentsAreRefusedAndWriteNothing) {
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(4));
  const td::Kernel kernel = add();
  const auto refused = [&](const std::string& words, const auto&... arguments) {
    return throws<td::ArgumentError>(words, [&] { stream.launch(kernel, 4, arguments...); });
  };
  EXPECT_TRUE(refused("add: takes 2 arguments, not 1", items));
  EXPECT_TRUE(refused("argument 1 must be a buffer of u32, not a buffer of f32", items.reinterpret<float>(), 1));
  EXPECT_TRUE(refused("argument 1 must be a buffer of u32, not 7", 7, 1));
  EXPECT_TRUE(refused("argument 2 must be a number of u32, not -1", items, -1));
  EXPECT_TRUE(refused("argument 2 must be a number of u32, not 0.5", items, 0.5));
  EXPECT_TRUE(refused("before it was allocated", td::Buffer<std::uint32_t>(), 1));
  EXPECT_TRUE(throws<td::ArgumentError>("at most 2^48", [&] { stream.launch(kernel, ~0ULL, items, 1); }));
  EXPECT_TRUE(throws<td::ArgumentError>("1 to 1024 threads", [] { td::Kernel("none", {0}, [] {}); }));
  stream.launch(kernel, 0, items, 1);
  EXPECT_EQ(stream.download(items), ramp(4));
}

TEST_P(Streams, UnsubmittedLaunchesKeepTheirOwnScalarsAndBuffers) {
  const td::Kernel kernel = add();
  const td::Buffer<std::uint32_t> sums = stream.upload(ramp(4));
  for (std::uint32_t k = 1; k <= 20; ++k) {
    // Each takes the place of one that has been freed.
    device.trim();
    const td::Buffer<std::uint32_t> passing(device, 4);
    td::fill(stream, passing, k);
    stream.launch(kernel, 4, sums, k);
    if (k < 20) continue;
    EXPECT_EQ(stream.download(passing), Words(4, k));
  }
  EXPECT_EQ(stream.download(sums), ramp(4, 210));
}

TEST_P(Streams, ScalarsOfEveryWidthArriveWhole) {
  const td::Kernel kernel(
      "scalars", [](const td::Out<std::int64_t>& out, const td::Value<bool>& a, const td::Value<std::int8_t>& b,
                    const td::Value<td::Half>& c, const td::Value<float>& d, const td::Value<std::int64_t>& e,
                    const td::Value<td::Index>& f) {
        unsigned k = 0;
        for (const td::Value<>& value : td::Tuple{a, b, c, d, e, f}) out.store(k++, td::cast<std::int64_t>(value));
      });
  const td::Buffer<std::int64_t> out(device, 6);
  stream.launch(kernel, 1, out, true, -100, -3.0, 1e10, -(1LL << 50), 1ULL << 40);
  EXPECT_EQ(stream.download(out), (std::vector<std::int64_t>{1, -100, -3, 10000000000, -(1LL << 50), 1LL << 40}));
}

TEST_P(Streams, AKernelMayUseAllOfTheSharedMemory) {
  const std::uint64_t words = target.shared_bytes / 4;
  const td::Kernel kernel("all_shared", {4}, [&](const td::Out<std::uint32_t>& out) {
    const td::Shared<std::uint32_t> shared(words);
    shared.store(words - 1 - td::local_index(), td::local_index());
    td::barrier();
    out.store(td::local_index(), shared[words - 4 + td::local_index()]);
  });
  const td::Buffer<std::uint32_t> items(device, 4);
  stream.launch(kernel, 4, items);
  EXPECT_EQ(stream.download(items), (std::vector<std::uint32_t>{3, 2, 1, 0}));
}

TEST_P(Streams, AWriteFollowsAReaderThatWasCompilingWhileAnotherRead) {
  std::function<void()> meanwhile;
  const td::Device own = support::open_device(GetParam(), {.on_compile = [&](const auto&, const auto&, const auto&) {
                                                if (const auto action = std::exchange(meanwhile, nullptr)) action();
                                              }});
  const td::Kernel late_read("late_read", {1},
                             [](const td::InOut<std::uint32_t>& in, const td::Out<std::uint32_t>& out) {
                               td::for_(0, 60000, [&](const td::Value<>&) { in.atomic_add(1, 1); });
                               out.store(0, in.atomic_load(0));
                             });
  td::Stream first(own);
  td::Stream second(own);
  const td::Buffer<std::uint32_t> in = second.upload(std::vector{1U, 0U});
  const td::Buffer<std::uint32_t> out(own, 1);
  meanwhile = [&] { second.download(in); };
  first.launch(late_read, 1, in, out);
  second.write(in, std::vector{2U, 0U});
  EXPECT_EQ(first.download(out)[0], 1);
}

TEST_P(Streams, KernelCallsOfOneNameFromTwoPlacesKeepTheirOwnBodies) {
  const td::Buffer<std::uint32_t> item(device, 1);
  td::KernelCall("put").with(item).launch(stream, 1, {1}, [&] { item.store(0, 7); });
  td::KernelCall("put").with(item).launch(stream, 1, {1}, [&] { item.store(0, 8); });
  EXPECT_EQ(stream.download(item)[0], 8);
}

TEST_P(Streams, AKernelThatCannotBeBuiltFailsEachTimeAndWritesNothing) {
  const td::Kernel kernel("too_large", [&](const td::Out<std::uint32_t>& out) {
    const td::Shared<std::uint32_t> shared(target.shared_bytes / 4 + 1);
    shared.store(td::local_index(), 1);
    td::barrier();
    out.store(td::global_index(), shared[0]);
  });
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(4));
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_TRUE(throws<td::UnsupportedError>("of workgroup memory", [&] { stream.launch(kernel, 4, items); }));
  }
  EXPECT_EQ(stream.download(items), ramp(4));
}

TEST_P(Streams, WorkOnABufferFollowsEarlierWorkFromAnotherStream) {
  constexpr std::size_t count = 100000;
  td::Stream other(device);
  const td::Kernel kernel = add();
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(count));
  for (int turn = 0; turn < 10; ++turn) {
    other.launch(kernel, count, items, 1);
    stream.launch(kernel, count, items, 10);
  }
  EXPECT_TRUE(same_items(other.download(items), ramp(count, 110)));
}

TEST_P(Streams, MemoryFreedUnderQueuedWorkIsSafeToReuseOnAnotherStream) {
  constexpr std::size_t count = 100000;
  td::Stream other(device);
  const td::Buffer<std::uint32_t> kept(device, count);
  {
    const td::Buffer<std::uint32_t> passing = stream.upload(ramp(count));
    for (int turn = 0; turn < 10; ++turn) stream.launch(add(), count, passing, 1);
    stream.copy(kept, passing);
  }
  const td::Buffer<std::uint32_t> reused = other.upload(ramp(count, 777));
  EXPECT_TRUE(same_items(stream.download(kept), ramp(count, 10)));
  EXPECT_TRUE(same_items(other.download(reused), ramp(count, 777)));
}

TEST_P(Streams, UploadsStayInOrderWithThousandsOfLaunches) {
  const td::Kernel kernel = add();
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(4));
  stream.launch(kernel, 4, items, 1000);
  stream.write(items, ramp(4));
  for (std::uint32_t turn = 1; turn <= 3000; ++turn) stream.launch(kernel, 4, items, turn);
  EXPECT_EQ(stream.download(items), ramp(4, 3000 * 3001 / 2));
}

TEST_P(Streams, LargeUploadsFromSeveralThreadsArriveWhole) {
  const auto work = [&](std::uint32_t own) {
    td::Stream own_stream(device);
    const auto words = ramp((5 << 20) + own, own << 24);
    return own_stream.download(own_stream.upload(words)) == words;
  };
  std::vector<std::future<bool>> threads;
  for (std::uint32_t own = 1; own <= 3; ++own) threads.push_back(std::async(std::launch::async, work, own));
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

TEST_P(Streams, FourThreadsCompileAndLaunchAtOnce) {
  const auto work = [&](std::uint32_t own) {
    td::Stream own_stream(device);
    const td::Kernel kernel("own", [&](const td::InOut<std::uint32_t>& items) {
      items.store(td::global_index(), items[td::global_index()] + own);
    });
    const td::Buffer<std::uint32_t> items = own_stream.upload(ramp(5000));
    for (int turn = 0; turn < 50; ++turn) own_stream.launch(kernel, 5000, items);
    return own_stream.download(items) == ramp(5000, 50 * own) && adds_correctly(device, 3000, own);
  };
  std::vector<std::future<bool>> threads;
  for (std::uint32_t own = 1; own <= 4; ++own) threads.push_back(std::async(std::launch::async, work, own));
  for (std::future<bool>& thread : threads) EXPECT_TRUE(thread.get());
}

template <class Counter>
void expect_counted_launch(td::Stream& stream, Counter count, std::size_t capacity) {
  Words expected(capacity + 10);
  const td::Buffer<std::uint32_t> items = stream.upload(expected);
  stream.launch(add(), td::Count(stream.upload(std::vector{count}), capacity), items, 1);
  if (count > capacity) {
    EXPECT_TRUE(throws<td::ExecutionError>("clamped", [&] { stream.synchronize(); }));
    stream.clear_poison(items);
  }
  std::fill_n(expected.begin(), std::min<std::uint64_t>(count, capacity), 1);
  EXPECT_TRUE(same_items(stream.download(items), expected)) << count << " of " << capacity;
}

TEST_P(Streams, ACountOnTheDeviceSetsTheExtent) {
  for (const std::uint32_t count : {0, 1, 257, 399999, 400000}) expect_counted_launch(stream, count, 400000);
  expect_counted_launch<std::uint64_t>(stream, 300, 1000);
}

TEST_P(Streams, ACountAboveItsCapacityIsClampedAndReported) {
  expect_counted_launch<std::uint32_t>(stream, 1001, 1000);
  expect_counted_launch<std::uint32_t>(stream, 1, 0);
  expect_counted_launch<std::uint64_t>(stream, (1ULL << 32) + 5, 1000);
}

TEST_P(Streams, TimeMeasuresTheWorkItself) {
  constexpr std::size_t count = 1 << 18;
  const td::Kernel kernel = add();
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(count));
  const auto seconds_for = [&](int launches) {
    return stream.time([&] {
      for (int turn = 0; turn < launches; ++turn) stream.launch(kernel, count, items, 1);
    });
  };
  seconds_for(1);
  const auto start = std::chrono::steady_clock::now();
  const double many = seconds_for(50);
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  EXPECT_LE(many, 1.05 * wall.count());
  EXPECT_LT(std::min({seconds_for(1), seconds_for(1), seconds_for(1)}), many);
  EXPECT_GE(seconds_for(0), 0);
}

}  // namespace
}  // namespace stream_test
