#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "cli/shell.hpp"
#include "measure/reference.hpp"
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace cli {
namespace {

std::vector<float> npy_values(const std::string& file) {
  constexpr std::size_t header_size = 128;
  std::vector<float> values((file.size() - header_size) / sizeof(float));
  std::memcpy(values.data(), file.data() + header_size, values.size() * sizeof(float));
  EXPECT_EQ(file.substr(0, 10), std::string("\x93NUMPY\1\0\x76\0", 10));
  EXPECT_TRUE(holds(file.substr(0, header_size),
                    "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(values.size()) + ",), }"));
  EXPECT_EQ(file[header_size - 1], '\n');
  return values;
}

testing::AssertionResult are_entropies(const std::vector<float>& values, const std::string& data, std::size_t window,
                                       std::size_t stride) {
  std::vector<float> expected((data.size() - window) / stride + 1);
  td::measure::running_entropy({reinterpret_cast<const std::uint8_t*>(data.data()), data.size()}, expected, window,
                               stride);
  return support::items_agree(values, expected, [](float a, float b) { return std::abs(a - b) <= 1e-5; });
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t k = 0; k < times; ++k) all += text;
  return all;
}

/// Without the spaces that align columns.
std::string squeezed(const std::string& text) {
  std::string result;
  std::ranges::unique_copy(text, std::back_inserter(result), [](char a, char b) { return a == ' ' && b == ' '; });
  return result;
}

DEVICE_SUITE(EntropyCommandOn);

TEST_P(EntropyCommandOn, WritesEveryWindowAndNothingToStandardError) {
  const Shell shell;
  const std::string data = noise(20000);
  shell.write("data", data);
  const Outcome outcome = shell.run(treadle_on(device.name(), "entropy data --out values.npy"));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(are_entropies(npy_values(shell.read("values.npy")), data, 256, 1));
}

TEST(EntropyCommand, JoinsChunksOfAPipeAtAnyWindowAndStride) {
  const Shell shell;
  const std::string data = noise((8 << 20) + 255);
  shell.write("data", data);
  const std::vector<std::pair<std::size_t, std::size_t>> shapes = {
      {256, 1}, {1000, 37}, {64, 64}, {100, 4099}, {300, 5000000}, {5000000, 999983}, {data.size(), 1ULL << 62}};
  for (const auto& [window, stride] : shapes) {
    const std::string options = " --window " + std::to_string(window) + " --stride " + std::to_string(stride);
    SCOPED_TRACE(options);
    const Outcome outcome = shell.run("cat data | treadle entropy - --out values.npy" + options);
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_TRUE(holds(outcome.out, "standard input: 8,388,863 bytes"));
    EXPECT_TRUE(are_entropies(npy_values(shell.read("values.npy")), data, window, stride));
  }
}

TEST(EntropyCommand, StreamsMoreThanItsMemoryAndPast32Bits) {
  const Outcome outcome = Shell().run(
      "head -c 4300000000 /dev/zero | TREADLE_MEMORY_LIMIT=20000000 prlimit --data=4000000000 "
      "treadle entropy - --stride 1000000 --plot map.svg");
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_TRUE(holds(squeezed(outcome.out), "low 0x000000000 0x1003d89c0 4,299,000,256 0.00\n"));
}

TEST(EntropyCommand, WritesOffsetsAndValuesAsCsv) {
  const Shell shell;
  shell.write("data", "aaaaaabbabcdxy");
  ASSERT_TRUE(succeeded(shell.run("treadle entropy data --window 4 --stride 04 --out values.csv")));
  EXPECT_EQ(shell.read("values.csv"), "offset,entropy\n0,0\n4,1\n8,2\n");
}

TEST(EntropyCommand, FindsPaddingAndRandomDataAmongTextAtAnyWindow) {
  const Shell shell;
  const std::string text = repeated("a line of prose\n", 1024);
  shell.write("data", text + std::string(0x4000, '\0') + text + noise(0x8000) + text);
  for (const int window : {64, 256, 4096}) {
    const Outcome outcome = shell.run(td::concat("treadle entropy data --window ", window, " --stride ", window));
    const std::string report = squeezed(outcome.out);
    EXPECT_TRUE(holds(report, "\nlow 0x04000 0x08000 16,384 0.00\nhigh 0x0c000 0x14000 32,768 ")) << window;
  }
  // Windows that straddle an edge hover at the threshold, and must not split a region.
  for (const std::string window : {"32", "256"}) {
    EXPECT_EQ(shell.run("treadle entropy data --window " + window + " | grep -c 'in 1 region$'").out, "2\n") << window;
  }
}

TEST(EntropyCommand, ListsTheLongestRegionsAndCountsTheRest) {
  const Shell shell;
  std::string data;
  for (const std::size_t blocks : {1, 5, 2, 7, 3}) data += std::string(4 * blocks, 'a') + "aabb";
  shell.write("data", data);
  const std::string command = "treadle entropy data --window 4 --stride 4 --regions 2";
  const std::string report = squeezed(shell.run(command).out);
  EXPECT_TRUE(holds(report, "78.3% of the windows, in 5 regions (the longest 2 listed)"));
  EXPECT_TRUE(report.ends_with("mean\nlow 0x08 0x1c 20 0.00\nlow 0x2c 0x48 28 0.00\n")) << report;
  EXPECT_TRUE(holds(shell.run(command + " --low 0 --high 1").out, "high, 1.00 or more: 21.7% of the windows, in 5"));
}

TEST(EntropyCommand, WritesItsRegionsAsRecords) {
  const Shell shell;
  shell.write("data", std::string(8, 'a') + "aabb" + "abcd");
  const std::string command = "treadle entropy data --window 4 --stride 4 ";
  EXPECT_EQ(shell.run(command + "--csv").out, "level,begin,end,size,mean\n\"low\",0,8,8,0\n\"high\",12,16,4,2\n");
  EXPECT_EQ(shell.run(command + "--json").out,
            R"({"level":"low","begin":0,"end":8,"size":8,"mean":0}
{"level":"high","begin":12,"end":16,"size":4,"mean":2}
)");
}

TEST(EntropyCommand, TakesSizesWithUnits) {
  const Shell shell;
  shell.write("data", noise(3 << 20));
  EXPECT_TRUE(holds(shell.run("treadle entropy data --window 4k --stride 1MiB").out,
                    "3 windows of 4,096 bytes at stride 1,048,576"));
}

TEST(EntropyCommand, KeepsAFileNameAsTextInASmallPlot) {
  const Shell shell;
  shell.write("<b>&\"é\x01\xff\xc0\xaf\xef\xbf\xbf.bin", noise(3000000));
  const Outcome outcome = shell.run("treadle entropy *.bin --plot map.svg");
  ASSERT_TRUE(succeeded(outcome));
  const std::string escaped_end = R"(é\x01\xff\xc0\xaf\xef\xbf\xbf.bin)";
  EXPECT_TRUE(holds(outcome.out, "<b>&\"" + escaped_end));
  const std::string svg = shell.read("map.svg");
  EXPECT_TRUE(holds(svg, ">&lt;b&gt;&amp;&quot;" + escaped_end + "</text>"));
  EXPECT_EQ(svg.find("<b>"), std::string::npos);
  EXPECT_TRUE(holds(svg, "<rect class='high' x='110.0' y='62.0' width='915.0'"));
  EXPECT_TRUE(svg.ends_with("</svg>\n"));
  EXPECT_LT(svg.size(), 50000);
}

TEST(EntropyCommand, ShowsProgressOnATerminal) {
  const Shell shell;
  shell.write("data", noise(8 << 20));
  EXPECT_TRUE(holds(shell.run("script -qec 'treadle entropy data --stride 256' /dev/null").out, "4 of 8 MiB (50%)"));
}

}  // namespace
}  // namespace cli
