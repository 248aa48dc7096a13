#include "treadle/algorithms/bytes/similarity.hpp"
#include "support/devices.hpp"

namespace {

DEVICE_SUITE(Similarity);

TEST_P(Similarity, AnExchangeAtATilesCornerCostsWhatEachMetricSays) {
  const auto message = [&](const std::string& middle) {
    const std::string text = std::string(255, '-') + middle + std::string(20, '+');
    return td::bytes::Messages(stream, stream.upload(std::vector<std::uint8_t>(text.begin(), text.end())));
  };
  using enum td::bytes::Metric;
  const td::Buffer<std::uint64_t> found(device, 1);
  for (const auto& [metric, wanted] :
       {std::pair(Hamming, 6U), {Levenshtein, 5}, {OptimalStringAlignment, 4}, {DamerauLevenshtein, 3}}) {
    td::bytes::distance(stream, message("xy..ca"), message("yx..abc"), metric, found);
    EXPECT_EQ(stream.download(found)[0], wanted);
  }
}

}  // namespace
