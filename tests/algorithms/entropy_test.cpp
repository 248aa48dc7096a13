#include "treadle/algorithms/bytes/entropy.hpp"

#include <array>
#include <cmath>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace {

using Bytes = std::vector<std::uint8_t>;

DEVICE_SUITE(Entropy);

// Stretches of noise, of few values and of one value, so that counts reach both of their ends.
Bytes mixed_bytes(std::size_t size) {
  Bytes bytes = support::random_items<std::uint8_t>(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    const std::size_t stretch = k / 701 % 4;
    if (stretch == 1) bytes[k] %= 5;
    if (stretch == 2) bytes[k] = static_cast<std::uint8_t>(k / 701 * 7 / 4);
  }
  return bytes;
}

// The definition, in f64, on counts that are kept exactly.
std::vector<double> entropies_by_definition(const Bytes& bytes, std::size_t window, std::size_t stride) {
  std::vector<double> entropies;
  std::array<std::uint32_t, 256> counts{};
  std::size_t removed = 0;
  std::size_t added = 0;
  for (std::size_t begin = 0; begin + window <= bytes.size(); begin += stride) {
    for (; added < begin + window; ++added) ++counts.at(bytes[added]);
    for (; removed < begin; ++removed) --counts.at(bytes[removed]);
    double entropy = 0;
    for (const std::uint32_t count : counts) {
      const double share = count / static_cast<double>(window);
      if (count != 0) entropy -= share * std::log2(share);
    }
    entropies.push_back(entropy);
  }
  return entropies;
}

void expect_entropies(td::Stream& stream, const Bytes& bytes, std::size_t window, std::size_t stride) {
  const td::Buffer<float> entropies = td::bytes::sliding_entropy(stream, stream.upload(bytes), window, stride);
  EXPECT_TRUE(support::near_items(stream.download(entropies), entropies_by_definition(bytes, window, stride), 1e-5))
      << "window " << window << ", stride " << stride;
}

TEST_P(Entropy, MatchesTheDefinitionAtStrideOne) {
  for (const std::size_t window : {1, 2, 7, 12, 255, 256, 257, 4096})
    expect_entropies(stream, mixed_bytes(window < 300 ? 35001 : 9001), window, 1);
}

TEST_P(Entropy, MatchesTheDefinitionAtOtherStrides) {
  const Bytes bytes = mixed_bytes(40001);
  for (const std::size_t stride : {3, 100, 256, 5000, 50000}) {
    expect_entropies(stream, bytes, 256, stride);
    expect_entropies(stream, bytes, 1000, stride);
  }
}

TEST_P(Entropy, TakesLongWindows) {
  expect_entropies(stream, mixed_bytes(150000), 4099, 1);
  expect_entropies(stream, mixed_bytes(75000), 70000, 1);
  expect_entropies(stream, mixed_bytes(300000), 65536, 999);
  expect_entropies(stream, mixed_bytes(4400000), 4300000, 49999);
}

TEST_P(Entropy, IsExactForConstantAndEvenWindows) {
  for (const std::size_t window : {256, 768, 65536}) {
    Bytes bytes(window + 500, 255);
    EXPECT_EQ(stream.download(td::bytes::sliding_entropy(stream, stream.upload(bytes), window)),
              std::vector(501, 0.0F));
    for (std::size_t k = 0; k < bytes.size(); ++k) bytes[k] = static_cast<std::uint8_t>(k);
    EXPECT_EQ(stream.download(td::bytes::sliding_entropy(stream, stream.upload(bytes), window)),
              std::vector(501, 8.0F));
  }
}

TEST_P(Entropy, HasTheInterpretersBitsOnAnUnalignedSlice) {
  const Bytes bytes = mixed_bytes(70000);
  const auto on = [&](td::Stream& where) {
    return where.download(td::bytes::sliding_entropy(where, where.upload(bytes).slice(3), 256));
  };
  td::Stream reference(support::test_device("interpreter"));
  EXPECT_TRUE(support::same_items(on(stream), on(reference)));
}

TEST_P(Entropy, GivesNothingForAnEmptyOrOverlongWindow) {
  const td::Buffer<std::uint8_t> data = stream.upload(Bytes(10));
  EXPECT_EQ(td::bytes::sliding_entropy(stream, data, 0).size(), 0);
  EXPECT_EQ(td::bytes::sliding_entropy(stream, data, 11).size(), 0);
  EXPECT_EQ(stream.download(td::bytes::sliding_entropy(stream, data, 10)), std::vector{0.0F});
  EXPECT_TRUE(
      support::throws<td::ArgumentError>("stride is 0", [&] { td::bytes::sliding_entropy(stream, data, 4, 0); }));
  EXPECT_TRUE(support::throws<td::ArgumentError>(
      "7 windows", [&] { td::bytes::sliding_entropy(stream, data, td::Buffer<float>(device, 6), 4); }));
}

TEST(EntropyOnWebGpu, SlidesAcrossBindings) {
  td::Stream stream(support::open_device("webgpu", {.segment_bytes = 1 << 16}));
  expect_entropies(stream, mixed_bytes(150000), 100, 1);
  expect_entropies(stream, mixed_bytes(300000), 5000, 77);
}

}  // namespace
