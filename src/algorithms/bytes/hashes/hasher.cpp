#include <bit>

#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/text.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {

Hasher::Hasher(std::string_view algorithm) : algorithm_(algorithm) { require_key(algorithm, 0); }

void Hasher::add(Stream& stream, const Buffer<std::uint8_t>& chunk) {
  if (chunks_ == 0) chunk_bytes_ = chunk.size();
  if (chunk.size() != chunk_bytes_ || chunk_bytes_ < 1024 || !std::has_single_bit(chunk_bytes_)) {
    throw ArgumentError(
        concat("Hasher: chunks are of one size, a power of two from 1,024 bytes on, not ", chunk.size()));
  }
  take(stream, Messages(stream, chunk), false);
  ++chunks_;
}

Buffer<std::uint8_t> Hasher::finish(Stream& stream, const Buffer<std::uint8_t>& chunk) {
  if (chunks_ == 0) {
    Buffer<std::uint8_t> digest(stream.device(), digest_bytes(algorithm_));
    hash(stream, Messages(stream, chunk), algorithm_, digest);
    return digest;
  }
  if (chunk.size() == 0 || chunk.size() > chunk_bytes_) {
    throw ArgumentError(concat("Hasher: the last chunk has from 1 to ", chunk_bytes_, " bytes, not ", chunk.size()));
  }
  const Buffer<std::uint32_t> words = take(stream, Messages(stream, chunk), true);
  chunks_ = 0;
  carried_.clear();
  return words.reinterpret<std::uint8_t>();
}

Buffer<std::uint8_t> Hasher::due_bytes(Stream& stream, const Buffer<std::uint8_t>& chunk, bool is_last) {
  const SerialHash& serial = *serial_hash_named(algorithm_);
  Buffer<std::uint8_t> all = chunk;
  if (held_.size() != 0) {
    all = {stream.device(), held_.size() + chunk.size()};
    stream.copy(all.slice(0, held_.size()), held_);
    stream.copy(all.slice(held_.size()), chunk);
  }
  const std::uint64_t due =
      is_last ? all.size() : (all.size() - serial.tail_bytes) / serial.block_bytes * serial.block_bytes;
  held_ = {stream.device(), all.size() - due};
  stream.copy(held_, all.slice(due));
  return all.slice(0, due);
}

Buffer<std::uint32_t> Hasher::take(Stream& stream, const Messages& chunk, bool is_last) {
  Buffer<std::uint32_t> words(stream.device(), digest_bytes(algorithm_) / 4);
  const std::uint64_t before = chunks_ * chunk_bytes_;
  if (const SerialHash* serial = serial_hash_named(algorithm_)) {
    if (carried_.empty()) carried_.emplace_back(stream.device(), serial->initial[0].type, serial->initial.size());
    const Continuation continuation = {carried_[0], Param(before - held_.size()), is_last};
    hash_serially(stream, {stream, due_bytes(stream, chunk.data(), is_last)}, algorithm_, *serial, words, {},
                  continuation);
    return words;
  }
  if (algorithm_ == "crc32") {
    hash_crc32(stream, chunk, words);
    if (carried_.empty()) return Buffer<std::uint32_t>(carried_.emplace_back(words));
    append_crc32(stream, Buffer<std::uint32_t>(carried_[0]), words, chunk.data().size());
    return Buffer<std::uint32_t>(carried_[0]);
  }
  hash_blake3_subtree(stream, chunk, before, words);
  // There is a finished subtree for each set bit of the number of chunks, so they join as its carries do.
  for (auto joins = is_last ? carried_.size() : std::countr_one(chunks_); joins > 0; --joins) {
    join_blake3_subtrees(stream, Buffer<std::uint32_t>(carried_.back()), words, is_last && joins == 1);
    carried_.pop_back();
  }
  carried_.push_back(words);
  return words;
}

}  // namespace treadle::bytes
