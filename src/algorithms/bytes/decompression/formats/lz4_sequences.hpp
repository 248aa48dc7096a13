#pragma once

#include "algorithms/bytes/decompression/decoder.hpp"

namespace treadle::bytes::decompression {

/// An LZ4 block: sequences of literals and a match, of which the last has literals only.
class Lz4Sequences {
 public:
  /// `overrun` is the fault of a block that ends within a sequence.
  Lz4Sequences(Decoder& decoder, Fault overrun);

  /// Starts at a block of `size` bytes, which the input has.
  void begin(const Value<UIndex>& size);
  /// The steps of all sequences. After the last, the phase is `next`.
  void steps(Phase next);

 private:
  void require_bytes(const Value<UIndex>& count);
  /// Goes from a token to its match at once, if the lengths are short and no fault lies between.
  void pass_to_match();
  void read_token();
  void read_distance(Phase after_block);
  /// Adds a byte of a long length.
  void lengthen(Phase next);

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  Fault overrun_;
  Var<std::uint32_t>& token_;
  Var<UIndex>& end_;
};

}  // namespace treadle::bytes::decompression
