#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Philox);

// The known answers that its authors publish with Random123.
TEST_P(Philox, GivesThePublishedAnswers) {
  const auto keys = stream.upload(std::vector<std::uint32_t>{0, 0xffffffff, 0x13198a2e});
  const auto counters = stream.upload(std::vector<std::uint64_t>{0, ~0ULL, 0x85a308d3243f6a88});
  const td::Buffer<std::uint32_t> low(device, 3);
  const td::Buffer<std::uint32_t> high(device, 3);
  const auto draw = [](const td::Value<>& key, const td::Value<>& counter) {
    const td::random::Bits bits = td::random::philox(key, counter);
    return td::Tuple{bits.low, bits.high};
  };
  td::transform(stream, td::Source::zip({keys, counters}).map(draw), td::Sink::zip({low, high}));
  EXPECT_EQ(stream.download(low), (std::vector<std::uint32_t>{0xff1dae59, 0x2c3f628b, 0xdd7ce038}));
  EXPECT_EQ(stream.download(high), (std::vector<std::uint32_t>{0x6cd10df2, 0xab4fd7ad, 0xf62a4c12}));
}

}  // namespace
