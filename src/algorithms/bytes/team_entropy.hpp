#pragma once

#include "treadle/runtime/stream.hpp"

namespace treadle::bytes {

/// Whether the windows share no bytes, and each has enough for a team of a GPU's threads.
bool suits_teams(const DeviceProperties& device, std::uint64_t window, std::uint64_t stride);

/// sliding_entropy() for such windows, with the same bits.
void entropy_by_teams(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<float>& entropies,
                      std::uint64_t window, std::uint64_t stride);

}  // namespace treadle::bytes
