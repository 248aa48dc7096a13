#include <algorithm>

#include <dlfcn.h>

#include "engine/host.hpp"
#include "runtime/sample_kernels.hpp"
#include "support/checks.hpp"
#include "treadle/runtime/webgpu.hpp"

namespace adoption_test {
namespace {

using namespace sample_kernels;
using Words = std::vector<std::uint32_t>;

unsigned submits_copies_and_waits = 0;
unsigned dispatches = 0;

template <auto function, unsigned& count>
constexpr auto counted = []<class Result, class... Arguments>(Result (*)(Arguments...)) {
  return +[](Arguments... arguments) {
    ++count;
    return function(arguments...);
  };
}(function);

/// The application's own functions, some of which count their calls.
WGPUProc watched_function(std::string_view name) {
  const auto proc = [](auto* function) { return reinterpret_cast<WGPUProc>(function); };
  if (name == "wgpuQueueSubmitForIndex") return proc(counted<wgpuQueueSubmitForIndex, submits_copies_and_waits>);
  if (name == "wgpuQueueWriteBuffer") return proc(counted<wgpuQueueWriteBuffer, submits_copies_and_waits>);
  if (name == "wgpuDevicePoll") return proc(counted<wgpuDevicePoll, submits_copies_and_waits>);
  if (name == "wgpuCommandEncoderCopyBufferToBuffer") {
    return proc(counted<wgpuCommandEncoderCopyBufferToBuffer, submits_copies_and_waits>);
  }
  if (name == "wgpuComputePassEncoderDispatchWorkgroups") {
    return proc(counted<wgpuComputePassEncoderDispatchWorkgroups, dispatches>);
  }
  return reinterpret_cast<WGPUProc>(dlsym(RTLD_DEFAULT, std::string(name).c_str()));
}

td::Kernel refuses_three() {
  return {"picky", [](const Word& n) { td::check(n != 3, "three is unlucky"); }};
}

TEST(AdoptedWebGpu, APlanRunsInTheApplicationsFrameWithNoSubmitCopyOrWait) {
  for (const bool asks_for_more : {false, true}) {
    engine::Host host(asks_for_more);
    const Words items = support::random_items<std::uint32_t>(20'000);
    WGPUBuffer keys = host.make_buffer(4 * items.size());
    WGPUBuffer count = host.make_buffer(16);
    WGPUBuffer snapshot = host.make_buffer(4 * items.size());
    host.write(keys, items);
    host.write(count, {15'000});
    const td::Device device = td::webgpu::adopt(host.adapter, host.device, watched_function);
    EXPECT_EQ(device.properties().target.has_f64, asks_for_more);
    td::Stream stream(device);

    submits_copies_and_waits = 0;
    const auto wrapped = td::webgpu::wrap<std::uint32_t>(device, keys);
    const td::Counted used = {wrapped, {td::webgpu::wrap<std::uint32_t>(device, count).slice(0, 1), items.size()}};
    EXPECT_EQ(submits_copies_and_waits, 0);
    const td::Param amount(0U);
    const td::Plan plan(device, [&](td::Stream& recorder) {
      recorder.launch(add(), items.size(), wrapped, amount);
      td::sort(recorder, used);
    });

    submits_copies_and_waits = dispatches = 0;
    host.frame([&](WGPUCommandEncoder encoder) {
      td::webgpu::encode(plan, stream, encoder, {{amount, 1U << 31}});
      wgpuCommandEncoderCopyBufferToBuffer(encoder, keys, 0, snapshot, 0, 4 * items.size());
      td::webgpu::encode(plan, stream, encoder, {{amount, 1U << 30}});
    });
    EXPECT_EQ(dispatches, 2 * plan.dispatches());
    EXPECT_EQ(submits_copies_and_waits, 0);

    Words expected = items;
    for (const auto& [buffer, added] : {std::pair(snapshot, 1U << 31), {keys, 1U << 30}}) {
      for (std::uint32_t& item : expected) item += added;
      std::sort(expected.begin(), expected.begin() + 15'000);
      EXPECT_TRUE(support::same_items(host.read(buffer), expected));
    }
    EXPECT_EQ(host.errors, 0);
  }
}

TEST(AdoptedWebGpu, NothingIsSubmittedWhenNothingWaits) {
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const auto words = stream.upload(Words{1, 2});
  stream.launch(add(), words.size(), words, 5U);
  stream.flush();
  submits_copies_and_waits = 0;
  stream.flush();
  EXPECT_EQ(submits_copies_and_waits, 0);
  EXPECT_EQ(stream.download(words), (Words{6, 7}));
}

TEST(AdoptedWebGpu, AFlushSubmitsASmallUpload) {
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const auto words = stream.upload(Words{1, 2});
  submits_copies_and_waits = 0;
  stream.flush();
  EXPECT_EQ(submits_copies_and_waits, 1);
}

TEST(AdoptedWebGpu, SmallUploadsShareSubmitsAndDoNotPileUp) {
  constexpr unsigned uploads = 1000;
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const auto words = stream.upload(Words{0, 0});
  submits_copies_and_waits = 0;
  for (std::uint32_t k = 1; k <= uploads; ++k) stream.write(words, Words{k, 2 * k});
  EXPECT_GE(submits_copies_and_waits - uploads, uploads / 100);
  EXPECT_LE(submits_copies_and_waits - uploads, uploads / 10);
  EXPECT_EQ(stream.download(words), (Words{uploads, 2 * uploads}));
}

TEST(AdoptedWebGpu, WithoutTimestampsAnEventIsDoneOnceItsStreamIs) {
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const td::Event event = stream.record();
  stream.synchronize();
  submits_copies_and_waits = 0;
  EXPECT_TRUE(event.is_done());
  EXPECT_EQ(submits_copies_and_waits, 0);
}

TEST(AdoptedWebGpu, OneRoundTripAwaitsALaunchAndFindsThatItDidNotFail) {
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const td::Kernel picky = refuses_three();
  stream.launch(picky, 1, 3U);
  EXPECT_THROW(stream.synchronize(), td::ExecutionError);
  stream.launch(picky, 1, 4U);
  submits_copies_and_waits = 0;
  stream.synchronize();
  EXPECT_EQ(submits_copies_and_waits, 4);  // The parameters, the error words, a submit and a wait.
}

TEST(AdoptedWebGpu, ThePiecesOfALoopOverArraysShareSubmits) {
  const engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device, watched_function);
  td::Array x = td::arange(0, 100, 1, td::int32, device);
  td::eval({x});
  submits_copies_and_waits = dispatches = 0;
  for (int k = 0; k < 5000; ++k) x = x + 1;
  EXPECT_GE(dispatches, 10);
  EXPECT_EQ(submits_copies_and_waits, 0);
  EXPECT_EQ(x[99].item<std::int32_t>(), 5099);
}

TEST(AdoptedWebGpu, EvalSubmitsWhatALoopHasAlreadyEnqueued) {
  engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device, watched_function);
  WGPUBuffer input = host.make_buffer(16);
  const td::Array step = td::Array::adopt(td::Tensor(td::webgpu::wrap<std::uint32_t>(device, input), {4}));
  // Where a loop is cut depends on all that the thread has recorded, so many lengths are tried.
  for (std::uint32_t steps = 1; steps <= 70; ++steps) {
    host.write(input, {1, 1, 1, 1});
    td::Array x = step;
    td::Array other = step;
    for (int k = 0; k < 60; ++k) x = x + step;
    for (std::uint32_t k = 0; k < 2 * steps; ++k) other = other + 1;
    td::eval({x});
    host.write(input, {0, 0, 0, 0});
    ASSERT_EQ(x.to_vector<std::uint32_t>(), Words(4, 61)) << steps;
  }
}

TEST(AdoptedWebGpu, AnIdleDeviceIsStartedOnLessWorkThanABusyOne) {
  const engine::Host host(false);
  td::Stream stream(td::webgpu::adopt(host.adapter, host.device, watched_function));
  const auto words = stream.upload(Words(1 << 21));
  const auto submits = [&] {
    submits_copies_and_waits = 0;
    stream.launch(add(), words.size(), words, 1U);
    return submits_copies_and_waits != 0;
  };
  EXPECT_TRUE(submits());
  EXPECT_FALSE(submits());
  stream.synchronize();
  EXPECT_TRUE(submits());
}

TEST(AdoptedWebGpu, AFailureWaitsForTheStreamHoweverManyFramesPass) {
  const engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device, watched_function);
  td::Stream stream(device);
  const td::Param number(0U);
  const td::Kernel picky = refuses_three();
  const td::Plan plan(device, [&](td::Stream& recorder) { recorder.launch(picky, 1, number); });
  submits_copies_and_waits = 0;
  for (unsigned k = 0; k < 700; ++k) {
    host.frame([&](WGPUCommandEncoder encoder) { td::webgpu::encode(plan, stream, encoder, {{number, k}}); });
  }
  EXPECT_EQ(submits_copies_and_waits, 0);
  EXPECT_TRUE(support::throws<td::ExecutionError>("three is unlucky", [&] { stream.synchronize(); }));
}

TEST(AdoptedWebGpu, AWaitBeforeTheSubmitHidesNoFailure) {
  const engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device);
  td::Stream stream(device);
  const auto out = stream.upload(Words{0});
  const td::Kernel picky("picky", [](td::Out<std::uint32_t> y) {
    y.store(0, 1U);
    td::check(y.size() == 0, "it is never content");
  });
  const td::Plan plan(device, [&](td::Stream& recorder) { recorder.launch(picky, 1, out); });
  host.frame([&](WGPUCommandEncoder encoder) {
    td::webgpu::encode(plan, stream, encoder);
    stream.synchronize();
  });
  EXPECT_TRUE(support::throws<td::ExecutionError>("never content", [&] { stream.synchronize(); }));
  stream.synchronize();
  EXPECT_TRUE(support::throws<td::ExecutionError>("never content", [&] { stream.download(out); }));
  stream.clear_poison(out);
  EXPECT_EQ(stream.download(out), Words{1});
}

TEST(AdoptedWebGpu, OneBufferMayBeWrappedTwiceAndUsedAsAnArray) {
  engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device);
  td::Stream stream(device);
  WGPUBuffer buffer = host.make_buffer(32);
  host.write(buffer, {1, 2, 3, 4});
  const auto wrapped = [&] { return td::webgpu::wrap<std::uint32_t>(device, buffer); };
  td::inclusive_scan(stream, wrapped().slice(0, 4), wrapped().slice(4));
  EXPECT_EQ(stream.download(wrapped()), (Words{1, 2, 3, 4, 1, 3, 6, 10}));
  EXPECT_EQ(td::max(td::Array::borrow(td::Tensor(wrapped(), {8}))).item<std::uint32_t>(), 10);
  td::synchronize();
}

TEST(AdoptedWebGpu, WhatCannotWorkIsRefusedByName) {
  engine::Host host(false);
  const td::Device device = td::webgpu::adopt(host.adapter, host.device);
  td::Stream stream(device);
  const auto refuses = [&](const std::string& words, const td::Device& owner, WGPUBuffer buffer) {
    return support::throws<td::ArgumentError>(words, [&] { stream.download(td::webgpu::wrap<float>(owner, buffer)); });
  };
  EXPECT_TRUE(refuses("multiple of 16", device, host.make_buffer(20)));
  EXPECT_TRUE(refuses("Storage usage", device, host.make_buffer(16, WGPUBufferUsage_Vertex)));
  EXPECT_TRUE(refuses("CopySrc", device, host.make_buffer(16, WGPUBufferUsage_Storage)));
  EXPECT_TRUE(refuses("did not come from", td::Device("cpu"), host.make_buffer(16)));
  EXPECT_TRUE(support::throws<td::DeviceError>("has no wgpuGetVersion", [&] {
    td::webgpu::adopt(host.adapter, host.device, [](std::string_view) -> WGPUProc { return nullptr; });
  }));

  // An error of Treadle's own calls is an exception, and does not reach the application's callback.
  WGPUBuffer destroyed = host.make_buffer(16);
  wgpuBufferDestroy(destroyed);
  EXPECT_THROW(stream.launch(add(), 4, td::webgpu::wrap<std::uint32_t>(device, destroyed), 1), td::DeviceError);
  EXPECT_EQ(host.errors, 0);
}

DEVICE_SUITE(AdoptedStream);

TEST_P(AdoptedStream, TakesWorkInOrderWithItsOwnersOrIsRefused) {
  void* handle = td::native::handle_of(stream);
  if (handle == nullptr) {
    EXPECT_THROW(td::native::adopt_stream(device, &stream), td::UnsupportedError);
    return;
  }
  td::Stream adopted = td::native::adopt_stream(device, handle);
  EXPECT_EQ(td::native::handle_of(adopted), handle);
  // Treadle sees no link between the two buffers, so only the stream orders their work.
  const auto owned = stream.upload(Words(1 << 22, 1));
  const td::Buffer<> wrapped =
      td::native::wrap(adopted, td::native::address_of(owned), td::DType::U32, owned.size(), nullptr);
  const td::Plan plan(device, [&](td::Stream& recorder) { td::inclusive_scan(recorder, wrapped, wrapped); });
  stream.launch(add(), owned.size(), owned, 1);
  plan.replay(adopted);
  EXPECT_EQ(stream.download(owned).back(), 2 * owned.size());
}

}  // namespace
}  // namespace adoption_test
