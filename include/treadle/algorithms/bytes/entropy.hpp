#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle::bytes {

/// The longest window that sliding_entropy() takes: 1 GiB.
inline constexpr std::uint64_t longest_entropy_window = 1 << 30;

/// How many windows start at multiples of `stride` and end within `size` bytes. None if `window` is 0.
/// Throws ArgumentError if `stride` is 0.
std::uint64_t window_count(std::uint64_t size, std::uint64_t window, std::uint64_t stride = 1);

/// The Shannon entropy of each window, in bits a byte, within 1e-5. It has the same bits on every device, and is
/// exactly 0 for a constant window and exactly 8 for one with all values equally often. The work a byte does not grow
/// with the window. `entropies` holds window_count() items.
void sliding_entropy(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<float>& entropies,
                     std::uint64_t window, std::uint64_t stride = 1);

/// The same, into a new buffer.
Buffer<float> sliding_entropy(Stream& stream, const Buffer<std::uint8_t>& data, std::uint64_t window,
                              std::uint64_t stride = 1);

}  // namespace treadle::bytes
