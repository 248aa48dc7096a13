#include "base/system.hpp"
#include "runtime/sample_kernels.hpp"

namespace event_test {
namespace {

using namespace sample_kernels;
using support::same_items;
using support::throws;

DEVICE_SUITE(Events);

TEST_P(Events, FinishInOrderWithTheWorkBetweenThem) {
  constexpr std::size_t count = 1 << 18;
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(count));
  const td::Event before = stream.record();
  stream.launch(add(), count, items, 1);
  const td::Event after = stream.record();
  td::Stream other(device);
  other.wait(after);
  const td::Event last = other.record();
  last.synchronize();
  EXPECT_TRUE(before.is_done() && after.is_done() && last.is_done());
  EXPECT_GT(after.seconds_since(before), 0);
  EXPECT_GE(last.seconds_since(after), 0);
}

TEST_P(Events, OutliveTheirStreamAndCanBePolled) {
  const td::Event orphan = td::Stream(device).record();
  EXPECT_TRUE(orphan.is_done());
  stream.launch(add(), 1000, stream.upload(ramp(1000)), 1);
  const td::Event event = stream.record();
  while (!event.is_done()) {
  }
  EXPECT_GT(event.seconds_since(orphan), 0);
}

TEST_P(Events, AndCopiesCrossDevices) {
  td::Stream far(td::Device("interpreter", {}));
  const td::Buffer<std::uint32_t> there = far.upload(ramp(5000));
  const td::Buffer<std::uint32_t> here(device, 5000);
  far.launch(add(), 5000, there, 1);
  const td::Event added = far.record();
  stream.wait(added);
  EXPECT_TRUE(added.is_done());
  stream.copy(here, there);
  stream.launch(add(), 5000, here, 10);
  stream.copy(there.slice(1), here.slice(0, 4999));
  EXPECT_TRUE(same_items(far.download(there.slice(1)), ramp(4999, 11)));

  EXPECT_TRUE(throws<td::ArgumentError>("two devices", [&] { stream.record().seconds_since(added); }));
  td::Stream third(td::Device("interpreter", {}));
  EXPECT_TRUE(throws<td::ArgumentError>("a buffer belongs to", [&] { third.copy(here, there); }));
}

TEST_P(Events, TimeEachPieceOfWorkForAProfiler) {
  const td::Kernel kernel("a \"quoted\"\nname",
                          [](const td::Out<std::uint32_t>& out) { out.store(td::global_index(), 1); });
  const td::Buffer<std::uint32_t> copied(device, 1000);
  const td::Profiler profiler(device);
  EXPECT_TRUE(throws<td::ArgumentError>("profiled already", [&] { td::Profiler{device}; }));
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(1000));
  stream.launch(kernel, 1000, items);
  stream.copy(copied, items);
  EXPECT_EQ(stream.download(copied), Words(1000, 1));

  using enum td::Activity;
  std::vector<td::ProfiledSpan> spans = profiler.spans();
  EXPECT_EQ(std::erase_if(spans, [](const auto& span) { return span.activity == Compile; }), 1);
  ASSERT_EQ(spans.size(), 4);
  const std::array activities = {Upload, Kernel, Copy, Download};
  for (std::size_t k = 0; k < spans.size(); ++k) {
    EXPECT_EQ(spans[k].activity, activities.at(k));
    EXPECT_EQ(spans[k].size, k == 1 ? 1000 : 4000);
    EXPECT_GE(spans[k].seconds, 0);
  }
  EXPECT_GT(spans[1].seconds, 0);

  const td::system::TemporaryFolder folder;
  profiler.write_chrome_trace(folder.path() / "trace.json");
  const auto parsed =
      td::system::run_process({"python3", "-c",
                               "import json, sys; print([e['name'] for e in "
                               "json.load(open(sys.argv[1]))['traceEvents'] if e.get('cat') == 'kernel'])",
                               folder.path() / "trace.json"});
  EXPECT_EQ(parsed.output, "['a \"quoted\"\\nname']\n");
  EXPECT_TRUE(
      throws<td::ArgumentError>("cannot write", [&] { profiler.write_chrome_trace(folder.path() / "no" / "x"); }));
}

}  // namespace
}  // namespace event_test
