#include <algorithm>
#include <numeric>
#include <set>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

TEST(TunedPrimitives, AllTilesAgreeAndTheChoiceIsKept) {
  for (const std::string name : {"interpreter", "cpu"}) {
    SCOPED_TRACE(name);
    td::Stream stream(td::Device(name, {.cache_folder = ""}));
    const std::vector types = {td::DType::U8, td::DType::F32};
    const td::TuningReport scan = td::tune_scan(stream, types, 5000);
    EXPECT_EQ(td::scan_tuner(stream.device(), types).choice(5000), scan.best);
    const td::TuningReport sort = td::tune_sort(stream, types, 5000);
    EXPECT_EQ(td::sort_tuner(stream.device(), types).choice(5000), sort.best);
    const td::TuningReport select = td::tune_select(stream, types, 5000);
    EXPECT_EQ(td::select_tuner(stream.device(), types).choice(5000), select.best);
    const td::TuningReport runs = td::tune_runs(stream, types, 5000);
    EXPECT_EQ(td::runs_tuner(stream.device(), types).choice(5000), runs.best);
    for (const td::TuningReport& report : {scan, sort, select, runs}) {
      EXPECT_GE(std::ranges::count(report.candidates, "", &td::TuningReport::Candidate::failure), 5);
    }
  }
}

TEST(TunedPrimitives, LaterCallsOfTheSameTypesAndSizeClassUseTheChoice) {
  std::set<std::uint64_t> tiles;
  const auto note_tile = [&](const td::ir::Function& code, const td::Target&, const td::Variant&) {
    tiles.insert(code.workgroup_items);
  };
  td::Stream stream(td::Device("interpreter", {.cache_folder = "", .on_compile = note_tile}));
  const td::Trial idle = {[](const td::Policy&) {}, {td::Buffer<int>(stream.device(), 1)}};
  td::scan_tuner(stream.device(), {td::DType::U32}).tune(stream, 5000, {{32, 2}}, idle);
  td::sort_tuner(stream.device(), {td::DType::U32}).tune(stream, 5000, {{96, 5}}, idle);
  td::select_tuner(stream.device(), {td::DType::U32}).tune(stream, 5000, {{32, 4}}, idle);
  td::runs_tuner(stream.device(), {td::DType::U32, td::DType::U32}).tune(stream, 5000, {{128, 4}}, idle);

  std::vector<std::uint32_t> items = support::random_items<std::uint32_t>(6000);
  const td::Buffer<std::uint32_t> buffer = stream.upload(items);
  td::inclusive_scan(stream, buffer.slice(0, 1000), td::Buffer<std::uint32_t>(stream.device(), 1000));
  td::inclusive_scan(stream, buffer.reinterpret<int>(), td::Buffer<int>(stream.device(), 6000));
  EXPECT_FALSE(tiles.contains(64));
  td::inclusive_scan(stream, buffer, buffer);
  EXPECT_TRUE(tiles.contains(64));
  td::sort(stream, buffer);
  EXPECT_TRUE(tiles.contains(480));
  const td::Counted odd = td::select(stream, buffer, [](auto v) { return v % 2 == 1; });
  EXPECT_TRUE(tiles.contains(128));
  td::run_length_encode(stream, buffer, td::Sink::zip({odd.items, td::Buffer<std::uint32_t>(stream.device(), 6000)}));
  EXPECT_TRUE(tiles.contains(512));

  std::inclusive_scan(items.begin(), items.end(), items.begin());
  std::ranges::sort(items);
  EXPECT_TRUE(support::same_items(stream.download(buffer), items));
}

}  // namespace
