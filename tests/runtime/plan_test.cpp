#include <algorithm>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Plan);

TEST_P(Plan, ReplaysAChainWithNewScalarsAndNoAllocationCompileOrReadback) {
  const std::vector<std::uint32_t> keys = support::random_items<std::uint32_t>(30000);
  const td::Buffer<std::uint32_t> input = stream.upload(keys);
  const td::Buffer<std::uint32_t> output(device, keys.size());
  const td::Param limit(0U);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    const td::Counted kept = td::select(recorder, input, [&](auto v) { return v < limit.get(); });
    td::sort(recorder, kept);
    recorder.copy(output, kept.items);
  });
  EXPECT_GE(plan.scratch_bytes(), 2 * input.bytes());

  for (const std::uint32_t below : {1U << 31, 0U, 1U << 20, ~0U}) {
    const td::Counters before = device.counters();
    plan.replay(stream, {{limit, below}});
    const td::Counters after = device.counters();
    EXPECT_EQ(std::tuple(after.compiles, after.readbacks, after.bytes_in_use),
              std::tuple(before.compiles, before.readbacks, before.bytes_in_use));
    std::vector<std::uint32_t> expected = keys;
    std::erase_if(expected, [&](std::uint32_t key) { return key >= below; });
    std::ranges::sort(expected);
    EXPECT_TRUE(support::same_items(stream.download(output.slice(0, expected.size())), expected));
  }
}

TEST_P(Plan, GivesEachQueuedReplayItsOwnScalars) {
  const td::Kernel put("put", [](td::Out<std::int32_t> out, td::Value<std::int32_t> at) {
    td::check(at < 8, "no such place");
    td::if_(td::global_index() == 0, [&] { out.store(at, at + 1); });
  });
  const td::Buffer<std::int32_t> out = stream.upload(std::vector(8, 0));
  const td::Param at(7);
  const td::Plan plan(device, [&](td::Stream& recorder) { recorder.launch(put, 1, out, at); });
  EXPECT_EQ(stream.download(out), std::vector(8, 0)) << "recording runs nothing";
  for (int k = 0; k < 4; ++k) plan.replay(stream, {{at, k}});
  plan.replay(stream);
  EXPECT_EQ(stream.download(out), (std::vector{1, 2, 3, 4, 0, 0, 0, 8}));

  td::Stream other(device);
  plan.replay(other, {{at, 9}});
  EXPECT_TRUE(support::throws<td::ExecutionError>("no such place", [&] { other.synchronize(); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("1.5 is not", [&] { plan.replay(stream, {{at, 1.5}}); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>("does not use", [&] { plan.replay(stream, {{td::Param(7), 1}}); }));
}

TEST_P(Plan, SharesScratchBetweenStepsButNotWhatWasWrittenBeforehand) {
  constexpr std::size_t size = 1 << 14;
  const td::Buffer<std::int32_t> items = stream.upload(std::vector(size, 1));
  const td::Plan plan(device, [&](td::Stream& recorder) {
    for (int step = 0; step < 3; ++step) {
      const td::Buffer<std::int32_t> spare(device, size);
      recorder.copy(spare, items);
      td::transform(recorder, td::Source(spare).map([](auto v) { return 2 * v; }), items);
    }
    const td::Buffer<std::int32_t> ones = stream.upload(std::vector(size, 1));
    td::transform(recorder, td::Source::zip({items, ones}).map([](auto a, auto b) { return a + b; }), items);
  });
  EXPECT_EQ(plan.scratch_bytes() / items.bytes(), 2);
  plan.replay(stream);
  plan.replay(stream);
  EXPECT_EQ(stream.download(items), std::vector(size, 73));
}

TEST_P(Plan, RefusesToRecordAReadOrNothing) {
  const td::Buffer<float> items(device, 4);
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "nothing was recorded", [&] { td::Plan(device, [&](td::Stream&) { td::fill(stream, items, 0); }); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "records only", [&] { td::Plan(device, [&](td::Stream& recorder) { recorder.download(items); }); }));
}

}  // namespace
