#pragma once

#include "algorithms/bytes/decompression/input.hpp"

namespace treadle::bytes::decompression {

/// A checksum that takes a block of words at a time.
struct Checksum {
  std::vector<Scalar> initial;
  std::function<Tuple(const Tuple& state, const Tuple& words)> absorb;
  /// `rest` starts with the last bytes, which fill no block.
  std::function<Word(const Tuple& state, const Tuple& rest, const Value<UIndex>& length)> finish;
  unsigned block_words = step_words;
};

/// A row of 256 for each byte of a step.
Buffer<std::uint32_t> crc32_remainders(Stream& stream, std::uint32_t polynomial);
Checksum crc32(const In<std::uint32_t>& remainders);
Checksum adler32();
/// With a seed of 0.
Checksum xxh32();
/// The lower half of XXH64.
Checksum xxh64_low();

}  // namespace treadle::bytes::decompression
