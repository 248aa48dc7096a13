#include "treadle/algorithms/bytes/search.hpp"

#include <algorithm>

#include "support/checks.hpp"
#include "support/devices.hpp"
#include "treadle/algorithms/bytes/packs.hpp"

namespace {

DEVICE_SUITE(Search);

using Found = std::vector<std::array<std::int64_t, 3>>;
using td::bytes::Syntax;

void append_hits(Found& found, td::Stream& stream, const td::bytes::HitBuffers& hits) {
  const std::uint64_t count = std::min<std::uint64_t>(stream.download(hits.total)[0], hits.pattern.size());
  const auto patterns = stream.download(hits.pattern.slice(0, count));
  const auto starts = stream.download(hits.start.slice(0, count));
  const auto ends = stream.download(hits.end.slice(0, count));
  for (std::size_t k = 0; k < count; ++k) found.push_back({patterns[k], starts[k], ends[k]});
}

td::Buffer<std::uint8_t> uploaded(td::Stream& stream, std::string_view text) {
  return stream.upload(std::vector<std::uint8_t>(text.begin(), text.end()));
}

/// Patterns with hits of every length, and those hits, worked out by plain loops.
struct LongMatches {
  td::bytes::Patterns patterns{
      {{"^(a|ba*b)*c", Syntax::Regex}, {R"(<[^>]*>)", Syntax::Regex}, {"abba"}, {R"(\bab{2,3}a)", Syntax::Regex}}};
  std::string text;
  Found expected;

  LongMatches() {
    std::mt19937 random(3);
    for (int k = 0; k < 9000; ++k) text += "ab"[random() % 2];
    const auto is_even = [&](std::size_t end) { return std::count(text.data(), text.data() + end, 'b') % 2 == 0; };
    text[5999] = is_even(5999) ? 'a' : 'b';
    text[6000] = 'c';
    for (const std::size_t at : {6001, 6500, 8990}) text[at] = '<';
    for (const std::size_t at : {8700, 8999}) text[at] = '>';
    text.replace(7000, 6, " abbba");
    expected = {{0, 0, 6001}, {1, 6001, 8701}, {1, 8990, 9000}};
    for (std::size_t at = 0; (at = text.find("abba", at)) != std::string::npos; ++at) add(2, at, 4);
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (at != 0 && std::isalpha(text[at - 1]) != 0) continue;
      for (const std::string_view word : {"abba", "abbba"}) {
        if (text.compare(at, word.size(), word) == 0) add(3, at, word.size());
      }
    }
  }

  void add(std::int64_t pattern, std::size_t at, std::size_t length) {
    expected.push_back({pattern, static_cast<std::int64_t>(at), static_cast<std::int64_t>(at + length)});
  }
};

TEST_P(Search, AMatchMayCrossAnyNumberOfPiecesAndWindows) {
  const LongMatches sample;
  for (const td::bytes::SearchOptions options : {td::bytes::SearchOptions{16}, {16, 1000}, {512, 1024}}) {
    const auto hits = td::bytes::hit_buffers(device, 1000);
    td::bytes::search(stream, {stream, uploaded(stream, sample.text)}, sample.patterns, hits, options);
    Found found;
    append_hits(found, stream, hits);
    EXPECT_TRUE(support::same_items(found, sample.expected)) << options.window_bytes;
  }
}

TEST_P(Search, FiltersOfEachWidthFindEveryMatch) {
  for (const int count : {1, 5, 12, 32}) {
    std::vector<td::bytes::Pattern> patterns;
    std::string text;
    Found expected;
    const auto plant = [&](const std::string& expression, const std::string& match) {
      text.append(1500 + 37 * patterns.size(), '.');
      expected.push_back({std::ssize(patterns), std::ssize(text), std::ssize(text) + std::ssize(match)});
      patterns.push_back({expression, Syntax::Regex});
      text += match;
    };
    // A wide class takes half a word of the filter, and the last match crosses whole pieces.
    for (int k = 1; k < count; ++k) {
      const auto own = static_cast<char>(k < 10 ? '0' + k : 'A' + k - 10);
      plant(std::string("[a-z") + own + "]{16}", std::string(16, own));
    }
    plant("<[ a]+>", "<" + std::string(3000, ' ') + ">");
    const auto hits = td::bytes::hit_buffers(device, 100);
    td::bytes::search(stream, {stream, uploaded(stream, text)}, td::bytes::Patterns(patterns), hits);
    Found found;
    append_hits(found, stream, hits);
    EXPECT_TRUE(support::same_items(found, expected)) << count;
  }
}

TEST_P(Search, ChunksGiveEachHitOnce) {
  const LongMatches sample;
  td::bytes::Searcher searcher(sample.patterns, {.piece_bytes = 16});
  const auto hits = td::bytes::hit_buffers(device, 1000);
  Found found;
  std::size_t turn = 0;
  for (bool is_last = false; !is_last; ++turn) {
    const std::size_t size = searcher.overlap() + std::array{1, 0, 2777, 31, 1500}[turn % 5];
    is_last = searcher.position() + size >= sample.text.size();
    const auto chunk = uploaded(stream, std::string_view(sample.text).substr(searcher.position(), size));
    // A copy may take the chunk first, with too little room.
    td::bytes::Searcher(searcher).search(stream, chunk, is_last, td::bytes::hit_buffers(device, 1));
    searcher.search(stream, chunk, is_last, hits);
    append_hits(found, stream, hits);
  }
  std::ranges::sort(found);
  EXPECT_TRUE(support::same_items(found, sample.expected));
  EXPECT_EQ(searcher.position(), 0);
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "that chunks share", [&] { searcher.search(stream, uploaded(stream, "short"), false, hits); }));
}

TEST_P(Search, AnotherSearcherGoesOnFromASavedState) {
  const LongMatches sample;
  const auto hits = td::bytes::hit_buffers(device, 1000);
  const td::Buffer<std::uint64_t> state(device, td::bytes::Searcher(sample.patterns).state_size());
  Found found;
  std::uint64_t position = 0;
  for (std::size_t turn = 0;; ++turn) {
    td::bytes::Searcher searcher(sample.patterns, {.piece_bytes = turn % 2 == 0 ? 512U : 16U});
    const auto chunk = uploaded(stream, std::string_view(sample.text).substr(position, searcher.overlap() + 2111));
    if (turn != 0) searcher.restore(stream, state, position, chunk);
    const bool is_last = position + chunk.size() == sample.text.size();
    searcher.search(stream, chunk, is_last, hits);
    append_hits(found, stream, hits);
    if (is_last) {
      EXPECT_TRUE(support::throws<td::ArgumentError>("between two chunks", [&] { searcher.save(stream, state); }));
      break;
    }
    EXPECT_TRUE(support::throws<td::ArgumentError>("numbers, not", [&] { searcher.save(stream, state.slice(1)); }));
    searcher.save(stream, state);
    position = searcher.position();
  }
  std::ranges::sort(found);
  EXPECT_TRUE(support::same_items(found, sample.expected));
}

TEST_P(Search, DataMayBeLargerThanABinding) {
  const LongMatches sample;
  td::DeviceOptions options;
  if (target.binding.by_words) options.segment_bytes = 1 << 16;
  td::Stream own(support::open_device(GetParam(), options));
  const std::size_t skipped = (1 << 17) - 7000;
  const auto data = uploaded(own, std::string(skipped, '.') + sample.text);
  const auto hits = td::bytes::hit_buffers(own.device(), 1000);
  const auto offsets = own.upload(std::vector<std::uint64_t>{0, skipped, data.size()});
  td::bytes::search(own, {own, data, offsets}, sample.patterns, hits);
  Found found;
  append_hits(found, own, hits);
  for (auto& hit : found) hit = {hit[0], hit[1] - std::int64_t{skipped}, hit[2] - std::int64_t{skipped}};
  EXPECT_TRUE(support::same_items(found, sample.expected));
}

TEST_P(Search, AFullListGivesTheTrueCount) {
  const td::bytes::Patterns patterns({{"ff FF", Syntax::Hex}});
  const auto data = uploaded(stream, std::string(5000, '\xff'));
  for (const std::uint64_t room : {0, 700}) {
    const auto hits = td::bytes::hit_buffers(device, room);
    td::bytes::search(stream, {stream, data}, patterns, hits);
    EXPECT_EQ(stream.download(hits.total)[0], 4999);
    Found found;
    append_hits(found, stream, hits);
    for (std::int64_t k = 0; k < std::ssize(found); ++k)
      ASSERT_EQ(found[k], (std::array<std::int64_t, 3>{0, k, k + 2}));
  }
}

TEST(SearchPatterns, EveryPackCompiles) {
  for (const std::string& name : td::bytes::pack_names()) {
    EXPECT_GE(td::bytes::Patterns(td::bytes::pack(name)).list().size(), 8) << name;
  }
}

}  // namespace
