// Hashes that must take a message's blocks in order.
#pragma once

#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes {

struct MessageBlock {
  Tuple words;          ///< Zero past the message's end.
  Word present;         ///< How many of its bytes are the message's.
  Value<bool> has_end;  ///< It is the first block that the message does not fill.
  Value<bool> is_last;
  Value<std::uint64_t> length;      ///< Of the message.
  Value<std::uint64_t> position{};  ///< Of the block in the message. Both count a KeyBlock.
  Word key_bytes{};                 ///< Of a key that is the hash's own, and not HMAC's.
  /// A multiple of 4 words, from so many bytes before the message's end on.
  std::function<Tuple(const Word& bytes, unsigned count)> words_before_end{};
};

struct SerialHash {
  unsigned block_bytes;
  /// There are as many blocks as hold the message and this many more bytes, and at least one.
  unsigned trailer_bytes;
  /// The first state: all u32 or all u64.
  std::vector<Scalar> initial;
  std::function<Tuple(const Tuple& state, const MessageBlock& block, bool short_code)> absorb;
  /// The digest is the front of the last state, with each number's bytes in this order.
  bool big_endian = true;
  /// How many bytes before its end the last block of a long message reads.
  unsigned tail_bytes = 0;
};

SerialHash adler32();
SerialHash fnv1a32();
SerialHash fnv1a64();
SerialHash xxh64();
SerialHash xxh3(unsigned digest_bytes);
SerialHash siphash(unsigned rounds, unsigned last_rounds);
SerialHash blake2b();
SerialHash blake2s();
SerialHash sha3(unsigned digest_bytes);
SerialHash md5();
SerialHash sha1();
SerialHash sha224();
SerialHash sha256();
SerialHash sha384();
SerialHash sha512();

/// A block that goes before each message: `key`, filled up with zeros, with `mask` XORed into each word. Only
/// HMAC has a mask.
struct KeyBlock {
  Buffer<std::uint8_t> key;
  Param mask;

  void add_to(KernelCall& call) const { call.with(key, mask); }
};

/// Makes a single message one chunk of a longer. All but the last are whole blocks.
struct Continuation {
  Buffer<> state;  ///< Left by the chunk before, and for the next.
  Param before;    ///< How many bytes came earlier, as a u64.
  bool is_last;

  void add_to(KernelCall& call) const { call.with(before, is_last); }
};

/// Null for a hash that is parallel within a message.
const SerialHash* serial_hash_named(std::string_view name);

/// One thread a message. `name` stands for the hash, and names its kernel.
void hash_serially(Stream& stream, const Messages& messages, std::string_view name, const SerialHash& hash,
                   const Buffer<std::uint32_t>& digests, const std::optional<KeyBlock>& key_block = {},
                   const std::optional<Continuation>& continuation = {});

}  // namespace treadle::bytes
