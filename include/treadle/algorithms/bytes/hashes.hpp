// An algorithm is "crc32", "fnv1a32", "fnv1a64", "xxh64", "md5", "sha1", "sha256", "sha384", "sha512" or "blake3". Any
// other is an ArgumentError. A digest that is a number has its highest byte first, as it is printed.
#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

unsigned digest_bytes(std::string_view algorithm);
/// Throws ArgumentError unless it is MD5 or one of the SHAs.
void require_hmac(std::string_view algorithm);

/// `digests` takes a row for each message, and starts at a multiple of 4 bytes. CRC-32 and BLAKE3 share one message
/// among many threads; the others cannot, and are fast only on many messages.
void hash(Stream& stream, const Messages& messages, std::string_view algorithm, const Buffer<std::uint8_t>& digests);

/// The same, keyed as in RFC 2104.
void hmac(Stream& stream, const Messages& messages, const Buffer<std::uint8_t>& key, std::string_view algorithm,
          const Buffer<std::uint8_t>& digests);

/// For each of the window_count() windows, its bytes as the digits of a number in `base`, highest first, modulo 2^32.
void rolling_hash(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<std::uint32_t>& hashes,
                  std::uint64_t window, std::uint32_t base);

}  // namespace treadle::bytes
