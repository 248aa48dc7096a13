#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

void require_window(std::string_view caller, const Array& data, std::uint64_t window) {
  require_bytes(caller, data);
  if (window > longest_entropy_window) {
    throw ArgumentError(concat(caller, ": a window is at most ", byte_size(longest_entropy_window)));
  }
}

}  // namespace

Array histogram(const Array& data, const Offsets& offsets) {
  const Batch batch("histogram", data, offsets);
  return batch.run({{batch.shape({256}), int64}}, 4,
                   [](Stream& stream, const Messages& messages, const StageData& given) {
                     histogram(stream, messages, given.outputs[0].reinterpret<std::uint64_t>());
                   })[0];
}

Statistics<Array> statistics(const Array& data, const Offsets& offsets) {
  const Batch batch("statistics", data, offsets);
  const auto work = [](Stream& stream, const Messages& messages, const StageData& given) {
    const std::vector<Buffer<>>& to = given.outputs;
    statistics(stream, messages, {to[0], to[1], to[2], to[3], to[4], to[5]});
  };
  const auto made = batch.run(std::vector<Stage::Output>(6, {batch.shape(), batch.place().default_float()}), 4, work);
  return {made[0], made[1], made[2], made[3], made[4], made[5]};
}

Array sliding_entropy(const Array& data, std::uint64_t window, std::uint64_t stride) {
  require_window("sliding_entropy", data, window);
  const std::uint64_t size = data.size();
  const auto windows = static_cast<std::int64_t>(window_count(size, window, stride));
  const auto work = [=](Stream& stream, const StageData& given) {
    sliding_entropy(stream, Buffer<std::uint8_t>(given.inputs[0].slice(0, size)), Buffer<float>(given.outputs[0]),
                    window, stride);
  };
  return run_stage(
      {.name = "sliding_entropy", .inputs = {data}, .outputs = {{{windows}, float32}}, .work = work, .passes = 8})[0];
}

Array block_entropy(const Array& data, std::uint64_t block) {
  require_window("block_entropy", data, block);
  if (block == 0) throw ArgumentError("block_entropy: the block is 0 bytes; it must be at least 1");
  const std::uint64_t size = data.size();
  const auto blocks = static_cast<std::int64_t>(ceil_div(size, block));
  const auto work = [=](Stream& stream, const StageData& given) {
    const Buffer<std::uint8_t> all(given.inputs[0]);
    const Buffer<float> entropies(given.outputs[0]);
    const std::uint64_t whole = size / block;
    const std::uint64_t rest = size % block;
    sliding_entropy(stream, all.slice(0, size - rest), entropies.slice(0, whole), block, block);
    if (rest != 0) sliding_entropy(stream, all.slice(size - rest, rest), entropies.slice(whole), rest, rest);
  };
  return run_stage(
      {.name = "block_entropy", .inputs = {data}, .outputs = {{{blocks}, float32}}, .work = work, .passes = 4})[0];
}

}  // namespace treadle::bytes
