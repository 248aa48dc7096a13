#include "treadle/algorithms/bytes/lines.hpp"

#include <random>

#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Lines);

// The DFA of this pattern has over 2^20 states, so it has to grow to fit the text.
TEST_P(Lines, AreMarkedAndMeasuredByCharacter) {
  constexpr std::size_t length = 22;
  const td::bytes::LineMatcher matcher({"aé[aé]{19}b"}, {.syntax = td::bytes::LineSyntax::Extended});
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it is to repeat.
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> wanted;  // Each matching line, and the bytes in its match.
  std::vector<std::size_t> match_starts;
  for (int line = 0; line < 120; ++line) {
    std::vector<std::size_t> starts;
    for (auto left = random() % 60; left-- > 0; text += random() % 2 == 0 ? "a" : "é") starts.push_back(text.size());
    starts.push_back(text.size());
    text += "b\n";
    if (starts.size() < length || text.compare(starts[starts.size() - length], 3, "aé") != 0) continue;
    match_starts.push_back(starts[starts.size() - length]);
    wanted.emplace_back(starts[0], text.size() - 1 - match_starts.back());
  }
  ASSERT_GT(wanted.size(), 10U);
  const auto bytes = stream.upload(std::vector<std::uint8_t>(text.begin(), text.end()));
  const td::Buffer<std::uint32_t> marks(device, (text.size() + 31) / 32);
  if (target.quirks.loop_turns != 0) {
    EXPECT_THROW(matcher.mark_lines(stream, bytes, marks), td::UnsupportedError);
    return;
  }
  std::vector<std::uint32_t> wanted_marks(marks.size());
  std::vector<std::uint32_t> wanted_lengths(text.size());
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    wanted_marks[wanted[k].first / 32] |= 1U << (wanted[k].first % 32);
    wanted_lengths[match_starts[k]] = wanted[k].second;
  }
  matcher.mark_lines(stream, bytes, marks);
  EXPECT_EQ(stream.download(marks), wanted_marks);
  const auto lengths = stream.upload(std::vector<std::uint32_t>(text.size()));
  matcher.measure_matches(stream, bytes, marks, lengths);
  EXPECT_EQ(stream.download(lengths), wanted_lengths);
}

// It does not pay to extend a DFA for one short line among many, and runs from each "c" would take quadratic time.
TEST_P(Lines, ThatTheDfasLeaveGoToTheNfa) {
  if (target.quirks.loop_turns != 0) return;
  const td::bytes::LineMatcher matcher({"a[ab]{19}b$", "c|(cc)*d"}, {.syntax = td::bytes::LineSyntax::Extended});
  const std::string rare = "abbabaaababbbaabababb\n";
  const std::string text = rare + "b" + rare.substr(1) + std::string(100, 'c') + std::string(8000, '\n');
  const auto bytes = stream.upload(std::vector<std::uint8_t>(text.begin(), text.end()));
  const td::Buffer<std::uint32_t> marks(device, (text.size() + 31) / 32);
  std::vector<std::uint32_t> wanted_marks = {1, 1U << (2 * rare.size() - 32)};
  wanted_marks.resize(marks.size());
  matcher.mark_lines(stream, bytes, marks);
  EXPECT_EQ(stream.download(marks), wanted_marks);
  const auto lengths = stream.upload(std::vector<std::uint32_t>(text.size()));
  matcher.measure_matches(stream, bytes, marks, lengths);
  EXPECT_EQ(stream.download(lengths.slice(0, 1))[0], rare.size() - 1);
  EXPECT_EQ(stream.download(lengths.slice(2 * rare.size(), 100)), std::vector<std::uint32_t>(100, 1));
}

}  // namespace
