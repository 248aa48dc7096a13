// What all primitives refuse before they write.
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace arguments_test {
namespace {

using Words = std::vector<std::uint32_t>;
using WordBuffer = td::Buffer<std::uint32_t>;

class PrimitiveArguments : public testing::Test {
 protected:
  /// Also requires that neither `count` nor `out` has changed.
  testing::AssertionResult refuses(const std::string& words, const std::function<void()>& call) {
    const testing::AssertionResult thrown = support::throws<td::ArgumentError>(words, call);
    if (stream.download(count) == Words{3} && stream.download(out) == Words(4, 3)) return thrown;
    return testing::AssertionFailure() << "something was written";
  }

  td::Stream stream{support::test_device("interpreter")};
  WordBuffer items = stream.upload(Words{1, 2, 2, 4});
  WordBuffer offsets = stream.upload(Words{0, 1, 3, 3});
  WordBuffer count = stream.upload(Words{3});
  WordBuffer out = stream.upload(Words(4, 3));
  td::Source counted = td::Source(items).first({count, 4});
};

TEST_F(PrimitiveArguments, NoSourcesCountIsOverwritten) {
  const td::Sink recounting = td::Sink([](const td::SinkItem&) {}).counting(count);
  EXPECT_TRUE(
      refuses("reduce_by_key: the sink's count", [&] { td::reduce_by_key(stream, items, counted, recounting); }));
  EXPECT_TRUE(refuses("run_length_decode: the sink's count",
                      [&] { td::run_length_decode(stream, items, counted, 9, recounting); }));

  const std::string overlap = "an output overlaps the source's count";
  const td::Count in_out(out.slice(0, 1), 4);
  const td::Source three = td::Source(items).first(in_out);
  const td::Source two_segments = td::Source(offsets).first(in_out);
  EXPECT_TRUE(refuses(overlap, [&] { td::inclusive_scan_by_key(stream, three, items, out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::merge(stream, three, items.slice(0, 0), out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::kth_element(stream, three, 1, out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::segmented_reduce(stream, three, offsets, out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::segmented_reduce(stream, counted, two_segments, out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::segmented_inclusive_scan(stream, counted, two_segments, out); }));
  EXPECT_TRUE(refuses(overlap, [&] { td::segmented_sort(stream, counted, two_segments, out); }));
}

TEST_F(PrimitiveArguments, ABufferOfAnotherDeviceIsRefusedByNameBeforeAnyWrite) {
  const WordBuffer foreign(td::Device("interpreter", {}), 4);
  const td::Sink sink = td::Sink(foreign).counting(count);
  const td::Source some = td::Source(items).first({stream.upload(Words{2}), 4});
  EXPECT_TRUE(refuses("select: a buffer belongs", [&] { td::select(stream, some, sink); }));
  EXPECT_TRUE(refuses("sort: a buffer belongs", [&] { td::sort(stream, some, sink, {.end_bit = 8}); }));
  EXPECT_TRUE(refuses("top_k: a buffer belongs", [&] { td::top_k(stream, some, 2, sink); }));
  EXPECT_TRUE(refuses("merge: a buffer belongs", [&] {
    td::merge(stream, some, items.slice(0, 0), td::Sink(out).counting(foreign.slice(0, 1)));
  }));
}

TEST_F(PrimitiveArguments, EverySortRefusesAnEmptyTileAndBitsOutsideTheKey) {
  const std::vector<std::pair<std::string, td::SortOptions>> cases = {
      {"a tile of 0 threads", {.tile = td::TileShape{0, 4}}},
      {"with 0 items", {.tile = td::TileShape{32, 0}}},
      {"bits 0 to 33", {.end_bit = 33}},
      {"bits 9 to 8", {.begin_bit = 9, .end_bit = 8}}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses(bad.first, [&] { td::sort(stream, out, bad.second); }));
    EXPECT_TRUE(refuses(bad.first, [&] { td::sort_interleaved(stream, out, bad.second); }));
    EXPECT_TRUE(refuses(bad.first, [&] { td::segmented_sort(stream, counted, offsets, out, bad.second); }));
  }
}

}  // namespace
}  // namespace arguments_test
