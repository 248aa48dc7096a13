// Hashes that share one message among many threads.
#pragma once

#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes {

void hash_crc32(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests);
void hash_blake3(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests);

}  // namespace treadle::bytes
