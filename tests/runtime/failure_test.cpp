#include "runtime/sample_kernels.hpp"

namespace failure_test {
namespace {

using namespace sample_kernels;
using support::throws;
using Items = td::Buffer<std::uint32_t>;

DEVICE_SUITE(Failures);

/// Copies the items, and fails if one is 13.
td::Kernel picky_copy() {
  return {"picky", [](const td::Out<std::uint32_t>& to, const td::In<std::uint32_t>& from) {
            td::check(from[td::global_index()] != 13, "an unlucky item");
            to.store(td::global_index(), from[td::global_index()]);
          }};
}

testing::AssertionResult is_poisoned(td::Stream& stream, const Items& items) {
  return throws<td::ExecutionError>("picky: an unlucky item", [&] { stream.download(items); });
}

TEST_P(Failures, PoisonTheFailedLaunchesOutputsAndNoOthers) {
  const Items unlucky = stream.upload(ramp(20));
  const Items lucky = stream.upload(ramp(20, 20));
  const Items out(device, 60);
  stream.launch(picky_copy(), 20, out.slice(0, 20), lucky);
  stream.launch(picky_copy(), 20, out.slice(20, 20), unlucky);
  stream.launch(picky_copy(), 20, out.slice(40, 20), lucky);
  EXPECT_TRUE(throws<td::ExecutionError>("failure_test.cpp:", [&] { stream.synchronize(); }));
  EXPECT_NO_THROW(stream.synchronize());

  EXPECT_TRUE(is_poisoned(stream, out));
  EXPECT_TRUE(is_poisoned(stream, out.slice(39, 1)));
  EXPECT_EQ(stream.download(out.slice(0, 20)), ramp(20, 20));
  EXPECT_EQ(stream.download(out.slice(40, 20)), ramp(20, 20));
  EXPECT_EQ(stream.download(unlucky), ramp(20));
}

TEST_P(Failures, PoisonWhatIsComputedFromThemUntilItIsOverwritten) {
  const Items out(device, 20);
  const Items sums(device, 20);
  const Items copied(device, 20);
  {
    const Items passing(device, 20);
    stream.launch(picky_copy(), 20, passing, stream.upload(ramp(20)));
    stream.copy(out, passing);
  }
  td::inclusive_scan(stream, out, sums);
  EXPECT_TRUE(is_poisoned(stream, sums));
  stream.copy(copied, sums);
  stream.launch(add(), 20, copied, 1);
  EXPECT_TRUE(is_poisoned(stream, copied));

  stream.launch(picky_copy(), 0, copied, stream.upload(ramp(20, 20)));
  EXPECT_TRUE(is_poisoned(stream, copied));
  td::fill(stream, copied, 7);
  EXPECT_EQ(stream.download(copied), Words(20, 7));
  stream.write(sums.slice(0, 10), ramp(10));
  EXPECT_EQ(stream.download(sums.slice(0, 10)), ramp(10));
  EXPECT_TRUE(is_poisoned(stream, sums));
  stream.clear_poison(out);
  EXPECT_EQ(stream.download(out), ramp(20));
}

TEST_P(Failures, ReachAReaderOnAnotherStreamOrDeviceAndOutliveTheirOwn) {
  const Items out(device, 20);
  const Items sums(device, 20);
  const Items elsewhere(td::Device("interpreter", {}), 20);
  td::Stream other(device);
  stream.launch(picky_copy(), 20, out, stream.upload(ramp(20)));
  EXPECT_EQ(other.download(other.upload(ramp(3))), ramp(3));
  td::inclusive_scan(other, out, sums);
  EXPECT_TRUE(is_poisoned(other, sums));
  EXPECT_TRUE(throws<td::ExecutionError>("unlucky", [&] { other.copy(elsewhere, out); }));
  EXPECT_TRUE(throws<td::ExecutionError>("unlucky", [&] { stream.synchronize(); }));

  const Items orphan(device, 20);
  td::Stream(device).launch(picky_copy(), 20, orphan, stream.upload(ramp(20)));
  EXPECT_TRUE(is_poisoned(stream, orphan));
}

TEST_P(Failures, AreFoundAmongThousandsOfLaunches) {
  const td::Kernel kernel = picky_copy();
  const Items in = stream.upload(ramp(3000));
  const Items out(device, 3000);
  for (unsigned k = 0; k < 3000; ++k) stream.launch(kernel, 1, out.slice(k, 1), in.slice(k, 1));
  EXPECT_TRUE(is_poisoned(stream, out.slice(13, 1)));
  EXPECT_TRUE(support::same_items(stream.download(out.slice(14)), ramp(2986, 14)));
  EXPECT_EQ(stream.download(out.slice(0, 13)), ramp(13));
}

TEST_P(Failures, StayWithTheirOwnLaunchWhileThousandsArePending) {
  const td::Kernel kernel = picky_copy();
  const Items in = stream.upload(ramp(20));
  const Items out(device, 3);
  std::vector<td::Stream> busy;
  for (unsigned k = 0; k < 2100; ++k) {
    if (k % 300 == 0) busy.emplace_back(device);
    busy.back().launch(kernel, 1, out.slice(0, 1), in.slice(0, 1));
  }
  td::Stream other(device);
  stream.launch(kernel, 1, out.slice(1, 1), in.slice(13, 1));
  other.launch(kernel, 1, out.slice(2, 1), in.slice(2, 1));
  EXPECT_EQ(other.download(out.slice(2, 1)), Words{2});
  EXPECT_TRUE(is_poisoned(stream, out.slice(1, 1)));
}

TEST_P(Failures, OfOneReplayDoNotSpoilTheNext) {
  const Items in = stream.upload(ramp(20));
  const Items out(device, 20);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    const Items scratch(device, 20);
    recorder.launch(picky_copy(), 20, scratch, in);
    recorder.launch(add(), 20, scratch, 1);
    recorder.copy(out, scratch);
  });
  plan.replay(stream);
  EXPECT_TRUE(is_poisoned(stream, out));
  EXPECT_TRUE(is_poisoned(stream, out));
  stream.write(in, ramp(20, 20));
  plan.replay(stream);
  EXPECT_EQ(stream.download(out), ramp(20, 21));
}

}  // namespace
}  // namespace failure_test
