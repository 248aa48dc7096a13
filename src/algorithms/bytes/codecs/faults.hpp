#pragma once

#include "algorithms/bytes/codecs/codec.hpp"

namespace treadle::bytes {

/// Finds each message's first bad byte. Atomics have 32 bits, so they pick the piece, and the piece keeps the place.
class Faults {
 public:
  /// Added to a place, it makes a fault yield to all without it.
  static constexpr std::uint32_t minor = 1U << 31;
  static constexpr std::uint32_t none = ~0U;

  /// The pieces have codec_piece_bytes.
  Faults(Stream& stream, const Messages& messages, const Pieces& pieces);

  void add_to(KernelCall& call) const { call.with(words_, messages_); }

  /// In a kernel, at most once a piece.
  void report(const Piece& piece, const Word& place) const;
  /// Each message's offset, or -1.
  void store_first(Stream& stream, const Buffer<std::int64_t>& offsets) const;

 private:
  const Pieces& pieces_;
  Param messages_;
  Buffer<std::uint32_t> words_;  ///< Each message's first bad piece, and then each piece's place.
};

}  // namespace treadle::bytes
