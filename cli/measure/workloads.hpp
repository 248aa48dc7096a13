// Each workload uploads its input, times the work on resident data, and checks the result on the host.
#pragma once

#include <span>

#include "measure/measurement.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::measure {

inline constexpr std::size_t most_items = 1 << 26;

/// Enough items to reach the device's full speed, and few enough that a slow one is soon done.
std::size_t items_for(const Device& device);

Measurement device_copy(Stream& stream, std::span<const std::uint32_t> words);
Measurement copy_kernel(Stream& stream, std::span<const std::uint32_t> words);
Measurement inclusive_sum(Stream& stream, std::span<const std::uint32_t> words);
Measurement exclusive_sum(Stream& stream, std::span<const std::uint32_t> words);
/// In windows of 256 bytes, at stride 1.
Measurement entropy(Stream& stream, std::span<const std::uint8_t> data);

}  // namespace treadle::measure
