#include "treadle/ops/bytes.hpp"
#include "support/devices.hpp"
#include "treadle/ops/creation.hpp"

namespace {

DEVICE_SUITE(ByteLibrary);

td::Array array_of_text(std::string_view text, const td::Device& device) {
  return td::asarray(std::vector<std::uint8_t>(text.begin(), text.end()), device);
}

std::string text_of_array(const td::Array& bytes) {
  const std::vector<std::uint8_t> items = bytes.to_vector<std::uint8_t>();
  return {items.begin(), items.end()};
}

TEST_P(ByteLibrary, HashesGiveThePublishedAnswers) {
  const td::Array data = array_of_text("?abc", device);
  const td::Array offsets = td::asarray<std::int64_t>({0, 1, 1, 4}, device);
  const std::vector<std::pair<std::string, std::string>> starts = {{"crc32", "\x35\x24\x41\xc2"},
                                                                   {"xxh64", "\x44\xbc\x2c\xf5"},
                                                                   {"sha256", "\xba\x78\x16\xbf"},
                                                                   {"sha512", "\xdd\xaf\x35\xa1"},
                                                                   {"blake3", "\x64\x37\xb3\xac"}};
  for (const auto& [algorithm, start] : starts) {
    const std::string rows = text_of_array(td::bytes::hash(data, algorithm, offsets));
    EXPECT_EQ(rows.substr(rows.size() / 3 * 2, 4), start) << algorithm;
  }
}

TEST_P(ByteLibrary, ABadMessageFailsAlone) {
  const td::Array offsets = td::asarray<std::int64_t>({0, 2, 13}, device);
  const auto made = td::bytes::transcode(array_of_text("Q!Zm9v\r\nYmE=\n", device), {"base64", true}, offsets);
  EXPECT_EQ(made.first_bad.to_vector<std::int64_t>(), (std::vector<std::int64_t>{1, -1}));
  EXPECT_EQ(text_of_array(made.data), "fooba");
  EXPECT_EQ(text_of_array(td::bytes::encode(made.data, "base32")), "MZXW6YTB");
  EXPECT_EQ(td::bytes::validate_utf8(array_of_text("\xc3\xa9\xc3", device)).item<std::int64_t>(), 2);
}

TEST_P(ByteLibrary, EvenDataHasExactStatisticsInF32) {
  std::vector<std::uint8_t> items(3 * 256);
  for (std::size_t k = 0; k < items.size(); ++k) items[k] = static_cast<std::uint8_t>(k);
  const td::Buffer<float> all(device, 6);
  const auto at = [&](unsigned k) { return all.slice(k, 1); };
  td::bytes::statistics(stream, {stream, stream.upload(items)}, {at(0), at(1), at(2), at(3), at(4), at(5)});
  const std::vector<float> found = stream.download(all);
  EXPECT_EQ(found[0], 8);
  EXPECT_EQ(found[1], 0);
  EXPECT_NEAR(found[3], 5461.25, 0.01);
  EXPECT_NEAR(found[5], 1 - 6.0 / 257, 1e-6);
}

}  // namespace
