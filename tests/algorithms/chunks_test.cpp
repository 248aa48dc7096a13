// A message that comes in chunks gives what it gives whole.
#include "support/devices.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"
#include "treadle/algorithms/bytes/statistics.hpp"
#include "treadle/base/error.hpp"

namespace {

DEVICE_SUITE(ByteChunks);

td::Buffer<std::uint8_t> uneven_bytes(td::Stream& stream, std::size_t size) {
  std::vector<std::uint8_t> items(size);
  for (std::size_t k = 0; k < size; ++k) items[k] = static_cast<std::uint8_t>(k * k % 251 + 3);
  return stream.upload(items);
}

TEST_P(ByteChunks, GiveTheDigestOfTheWhole) {
  constexpr std::size_t chunk = 2048;
  for (const char* algorithm : {"crc32", "xxh64", "sha256", "blake3"}) {
    td::bytes::Hasher hasher(algorithm);
    for (const std::size_t size : {chunk + 1, 2 * chunk, 6 * chunk + 1100}) {
      const td::Buffer<std::uint8_t> data = uneven_bytes(stream, size);
      const td::Buffer<std::uint8_t> whole(device, td::bytes::digest_bytes(algorithm));
      td::bytes::hash(stream, {stream, data}, algorithm, whole);
      std::size_t done = 0;
      for (; size - done > chunk; done += chunk) hasher.add(stream, data.slice(done, chunk));
      EXPECT_EQ(stream.download(hasher.finish(stream, data.slice(done))), stream.download(whole)) << algorithm << size;
    }
    EXPECT_THROW(hasher.add(stream, uneven_bytes(stream, 3000)), td::ArgumentError);
  }
}

TEST_P(ByteChunks, GiveTheStatisticsOfTheWhole) {
  const td::Buffer<std::uint8_t> data = uneven_bytes(stream, 100);
  const td::Buffer<float> all(device, 6);
  const td::bytes::Statistics<td::Buffer<>> results = {all.slice(0, 1), all.slice(1, 1), all.slice(2, 1),
                                                       all.slice(3, 1), all.slice(4, 1), all.slice(5, 1)};
  td::bytes::statistics(stream, {stream, data}, results);
  const std::vector<float> whole = stream.download(all);
  td::bytes::RunningStatistics running(stream);
  for (const auto& [first, size] : {std::pair(0, 0), {0, 16}, {16, 64}, {80, 20}}) {
    running.add(stream, data.slice(first, size));
  }
  running.get(stream, results);
  EXPECT_EQ(stream.download(all), whole);
}

}  // namespace
