#include "measure/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <random>

namespace treadle::measure {

std::vector<std::uint8_t> random_bytes(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint8_t> bytes(count);
  for (std::size_t k = 0; k < count; k += sizeof(std::uint64_t)) {
    const std::uint64_t word = random();
    std::memcpy(&bytes[k], &word, std::min(sizeof word, count - k));
  }
  return bytes;
}

void running_entropy(std::span<const std::uint8_t> data, std::span<float> entropies, std::size_t window,
                     std::size_t stride) {
  // What a value adds to the entropy when its count goes from c to c + 1.
  std::vector<double> gain(window);
  double before = 0;
  for (std::size_t c = 0; c < window; ++c) {
    const double share = static_cast<double>(c + 1) / static_cast<double>(window);
    const double after = -share * std::log2(share);
    gain[c] = after - before;
    before = after;
  }

  std::array<std::uint32_t, 256> counts{};
  double entropy = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  for (std::size_t k = 0; k < entropies.size(); ++k) {
    const std::size_t start = k * stride;
    double change = 0;
    for (; begin < std::min(start, end); ++begin) change -= gain[--counts[data[begin]]];
    begin = start;
    for (end = std::max(start, end); end < start + window; ++end) change += gain[counts[data[end]]++];
    entropy += change;
    entropies[k] = static_cast<float>(entropy);
  }
}

}  // namespace treadle::measure
