// An algorithm is one of hash_names(), or "siphash24" or "siphash13". Any other is an ArgumentError. A digest that is a
// number has its highest byte first, as it is printed, except for SipHash's.
#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// Those that need no key, as hashlib and xxhash name them: "sha256", "sha3_256", "blake2b", "xxh3_64" and so on.
std::vector<std::string> hash_names();

/// The length of one row of digests: from 4 for "crc32" to 64 for "sha512".
unsigned digest_bytes(std::string_view algorithm);
/// Whether one thread must take all of a message.
bool is_serial_hash(std::string_view algorithm);
/// Throws ArgumentError unless it takes a key of its own of that size. A size of 0 is no key.
void require_key(std::string_view algorithm, std::uint64_t key_bytes);

/// Throws ArgumentError unless it is MD5, a SHA or a BLAKE2.
void require_hmac(std::string_view algorithm);

/// `digests` takes a row for each message, and starts at a multiple of 4 bytes. CRC-32 and BLAKE3 share one message
/// among many threads; the others cannot, and are fast only on many messages.
void hash(Stream& stream, const Messages& messages, std::string_view algorithm, const Buffer<std::uint8_t>& digests);

/// Hashes one message that comes in chunks, on one device, without waiting.
class Hasher {
 public:
  /// Throws ArgumentError if there is no such algorithm.
  explicit Hasher(std::string_view algorithm);

  /// Takes a chunk that more bytes follow. A message's are of one size, a power of two from 1,024 bytes on.
  void add(Stream& stream, const Buffer<std::uint8_t>& chunk);
  /// Takes the rest, which is no longer than those, and gives the digest. It is then ready for a new message.
  Buffer<std::uint8_t> finish(Stream& stream, const Buffer<std::uint8_t>& chunk);

 private:
  /// Gives the digest's words if the chunk is the last.
  Buffer<std::uint32_t> take(Stream& stream, const Messages& chunk, bool is_last);

  /// The bytes that a serial hash takes now. It holds back the rest of a block, and what its last block may read.
  Buffer<std::uint8_t> due_bytes(Stream& stream, const Buffer<std::uint8_t>& chunk, bool is_last);

  std::string algorithm_;
  Buffer<std::uint8_t> held_;
  std::uint64_t chunk_bytes_ = 0;
  std::uint64_t chunks_ = 0;
  /// A serial hash's state, the CRC so far, or BLAKE3's finished subtrees from left to right.
  std::vector<Buffer<>> carried_;
};

/// hash() for the algorithms that have a key of their own: SipHash and BLAKE2.
void keyed_hash(Stream& stream, const Messages& messages, const Buffer<std::uint8_t>& key, std::string_view algorithm,
                const Buffer<std::uint8_t>& digests);

/// hash(), keyed as in RFC 2104.
void hmac(Stream& stream, const Messages& messages, const Buffer<std::uint8_t>& key, std::string_view algorithm,
          const Buffer<std::uint8_t>& digests);

/// For each of the window_count() windows, its bytes as the digits of a number in `base`, highest first, modulo 2^32.
void rolling_hash(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<std::uint32_t>& hashes,
                  std::uint64_t window, std::uint32_t base);

}  // namespace treadle::bytes
