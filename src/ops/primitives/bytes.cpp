#include "treadle/ops/bytes.hpp"

#include "base/text.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {

Array sliding_entropy(const Array& data, std::uint64_t window, std::uint64_t stride) {
  if (data.dtype() != uint8) throw TypeError(concat("sliding_entropy: takes uint8, not ", data.dtype().name()));
  if (data.ndim() != 1) {
    throw ArgumentError(concat("sliding_entropy: takes one axis, not the shape ", shape_text(data.shape())));
  }
  if (window > longest_entropy_window) {
    throw ArgumentError(concat("sliding_entropy: a window is at most ", byte_size(longest_entropy_window)));
  }
  const std::uint64_t size = data.size();
  const auto windows = static_cast<std::int64_t>(window_count(size, window, stride));
  const auto work = [=](Stream& stream, const StageData& given) {
    sliding_entropy(stream, Buffer<std::uint8_t>(given.inputs[0].slice(0, size)), Buffer<float>(given.outputs[0]),
                    window, stride);
  };
  return run_stage(
      {.name = "sliding_entropy", .inputs = {data}, .outputs = {{{windows}, float32}}, .work = work, .passes = 8})[0];
}

}  // namespace treadle::bytes
