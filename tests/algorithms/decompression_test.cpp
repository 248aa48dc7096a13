#include "treadle/ops/decompression.hpp"
#include "support/devices.hpp"
#include "treadle/ops/creation.hpp"

namespace {

DEVICE_SUITE(Decompression);

using td::bytes::Fault;

/// Decompresses the stream between one that is cut short and an empty one.
void expect_output(const td::Device& device, std::string_view format, std::string_view stream, std::string_view plain) {
  const std::string all = std::string(stream.substr(0, 3)) + std::string(stream);
  const auto end = static_cast<std::int64_t>(all.size());
  const auto made = td::bytes::try_decompress(td::asarray(std::vector<std::uint8_t>(all.begin(), all.end()), device),
                                              format, td::asarray<std::int64_t>({0, 3, end, end}, device));
  const std::vector<std::uint8_t> faults = made.faults.to_vector<std::uint8_t>();
  EXPECT_EQ(Fault{faults[0]}, Fault::Truncated);
  EXPECT_EQ(Fault{faults[1]}, Fault::None);
  EXPECT_EQ(Fault{faults[2]}, Fault::Truncated);
  const std::vector<std::uint8_t> bytes = made.data.to_vector<std::uint8_t>();
  EXPECT_EQ(std::string(bytes.begin(), bytes.end()), plain);
}

using namespace std::string_view_literals;

// The streams are zlib's and liblz4's.
TEST_P(Decompression, GzipWithADynamicBlockGivesItsText) {
  expect_output(device, "gzip",
                "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x35\x8a\x87\x09\x00\x00\x0c\xc2\x6e\x4d\xfe\x3f\xa2\x43"
                "\x54\x10\x97\x0a\x2e\x0b\x2f\x18\x25\x23\xc4\xfa\xb5\xbd\x3b\x89\xb8\xc7\x2d\x3c\x00\x00\x00"sv,
                "bbbaababaaaaaaaaabbababbbabababbaabaaaababbabbbbabbababaaaab");
}

TEST_P(Decompression, AnLz4FrameWithChecksumsGivesItsText) {
  expect_output(device, "lz4",
                "\x04\x22\x4d\x18\x74\x40\xbd\x14\x00\x00\x00\xaf\x61\x20\x72\x6f\x73\x65\x20\x69\x73\x20\x0a\x00"
                "\x03\x50\x72\x6f\x73\x65\x2e\x14\x4c\x85\x25\x00\x00\x00\x00\xc7\x82\x28\xf7"sv,
                "a rose is a rose is a rose is a rose.");
}

}  // namespace
