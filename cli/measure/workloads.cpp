#include "measure/workloads.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "measure/reference.hpp"
#include "measure/timing.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::measure {
namespace {

using Words = Buffer<std::uint32_t>;

template <class Work, class Expected>
Measurement word_for_word(std::string name, Stream& stream, std::span<const std::uint32_t> words, const Work& work,
                          const Expected& expected) {
  const Words input = stream.upload(words);
  const Words output(stream.device(), words.size());
  // The pool may hand back memory that holds the right answer from an earlier workload.
  fill(stream, output, 0xffffffffU);
  const double seconds = median_seconds(stream, [&] { work(input, output); });
  return {std::move(name), words.size(), 2 * input.bytes(), seconds, first_fault(stream.download(output), expected)};
}

}  // namespace

std::size_t items_for(const Device& device) {
  const DeviceProperties& properties = device.properties();
  std::size_t items = most_items;
  if (properties.kind == DeviceKind::Cpu) items = 1 << 24;
  if (properties.kind == DeviceKind::EmulatedGpu) items = 1 << 20;
  if (properties.target.is_interpreted()) items = 1 << 17;
  constexpr std::uint64_t room_an_item = 64;
  if (properties.memory_bytes == 0) return items;
  return std::min<std::size_t>(items, std::bit_floor(properties.memory_bytes / room_an_item));
}

Measurement device_copy(Stream& stream, std::span<const std::uint32_t> words) {
  return word_for_word(
      "device copy", stream, words, [&](const Words& input, const Words& output) { stream.copy(output, input); },
      [&](std::size_t k) { return words[k]; });
}

Measurement copy_kernel(Stream& stream, std::span<const std::uint32_t> words) {
  return word_for_word(
      "copy kernel", stream, words, [&](const Words& input, const Words& output) { transform(stream, input, output); },
      [&](std::size_t k) { return words[k]; });
}

Measurement inclusive_sum(Stream& stream, std::span<const std::uint32_t> words) {
  std::uint32_t sum = 0;
  return word_for_word(
      "inclusive scan, u32", stream, words,
      [&](const Words& input, const Words& output) { inclusive_scan(stream, input, output); },
      [&](std::size_t k) { return sum += words[k]; });
}

Measurement exclusive_sum(Stream& stream, std::span<const std::uint32_t> words) {
  std::uint32_t sum = 0;
  return word_for_word(
      "exclusive scan, u32", stream, words,
      [&](const Words& input, const Words& output) { exclusive_scan(stream, input, output); },
      [&](std::size_t k) { return std::exchange(sum, sum + words[k]); });
}

Measurement entropy(Stream& stream, std::span<const std::uint8_t> data) {
  constexpr std::size_t window = 256;
  const Buffer<std::uint8_t> input = stream.upload(data);
  const Buffer<float> output(stream.device(), bytes::window_count(data.size(), window));
  const double seconds = median_seconds(stream, [&] { bytes::sliding_entropy(stream, input, output, window); });

  std::vector<float> expected(output.size());
  running_entropy(data, expected, window);
  return {"entropy, window 256", output.size(), input.bytes() + output.bytes(), seconds,
          first_fault(stream.download(output), [&](std::size_t k) { return expected[k]; }, {.absolute = 1e-5})};
}

}  // namespace treadle::measure
