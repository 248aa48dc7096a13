#pragma once

#include "algorithms/bytes/decompression/decoder.hpp"
#include "algorithms/bytes/decompression/formats/huffman.hpp"

namespace treadle::bytes::decompression {

/// The blocks of RFC 1951.
class DeflateBlocks {
 public:
  /// The scratch that a thread needs.
  static unsigned scratch_words(bool on_cpu);

  DeflateBlocks(Decoder& decoder, const Scratch& scratch, bool on_cpu);

  /// Starts at a first block, with nothing for a match to repeat.
  void begin();
  /// The steps of all blocks. After the last, the input is at a whole byte and the phase is `next`.
  void steps(Phase next);

 private:
  void read_block_header();
  void use_fixed_codes();
  void read_code_length_code();
  void read_code_lengths();
  void build_codes();
  void read_token();

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  HuffmanCode literals_;
  HuffmanCode distances_;  ///< It holds the code of the code lengths first.
  Scratch lengths_;
  Var<std::uint32_t>& header_;  ///< The block's first 3 bits.
  Var<std::uint32_t>& literal_count_;
  Var<std::uint32_t>& distance_count_;
};

}  // namespace treadle::bytes::decompression
