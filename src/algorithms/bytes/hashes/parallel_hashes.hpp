// Hashes that share one message among many threads.
#pragma once

#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes {

/// With x^0 in the highest bit.
constexpr std::uint32_t crc32_polynomial = 0xedb88320;
constexpr std::uint32_t crc32c_polynomial = 0x82f63b78;

/// An entry of a CRC's table, whose row r has the remainder of each byte followed by r zero bytes.
Word crc_remainder(const Word& entry, std::uint32_t polynomial);

void hash_crc32(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests);
void hash_blake3(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests);

/// Turns the digest of some bytes into that of them and `size` more, whose own digest is `next`.
void append_crc32(Stream& stream, const Buffer<std::uint32_t>& digest, const Buffer<std::uint32_t>& next,
                  std::uint64_t size);

/// The value of one message as a subtree that has `before` bytes to its left, and is not the root.
void hash_blake3_subtree(Stream& stream, const Messages& message, std::uint64_t before,
                         const Buffer<std::uint32_t>& value);
/// Replaces `right` by the parent of the two.
void join_blake3_subtrees(Stream& stream, const Buffer<std::uint32_t>& left, const Buffer<std::uint32_t>& right,
                          bool is_root);

}  // namespace treadle::bytes
