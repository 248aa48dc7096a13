#pragma once

#include "algorithms/bytes/decompression/decoder.hpp"
#include "algorithms/bytes/decompression/formats/fse.hpp"

namespace treadle::bytes::decompression {

/// Where the content of a compressed block lies in the input.
struct ZstdBlock {
  Var<UIndex>& begin;
  Var<std::uint32_t>& size;

  Word offset_of(const Input& input) const { return cast<std::uint32_t>(input.position() - begin); }
};

/// The literals section of a block. Literals are decoded as sequences ask for them, so they need no buffer.
class ZstdLiterals {
 public:
  /// For the Huffman code, whose values fit 16 bits, and for building it.
  static unsigned code_words(bool on_cpu);
  static unsigned scratch_words();

  ZstdLiterals(Decoder& decoder, const ZstdBlock& block, const FseBuilder& builder, const Scratch& code,
               const Scratch& scratch);

  /// Forgets the Huffman code.
  void begin_frame() { has_code_ = 0; }

  /// The steps from Phase::CodeLengthCode, at a block's first byte, to `next`, at its sequences section.
  void header_steps(Phase next);

  /// How many no sequence has claimed.
  Var<std::uint32_t>& unclaimed() { return unclaimed_; }

  /// Copies some of the decoder's `length`, which is not 0.
  void copy_some();
  /// Whether all that was coded has been read.
  Value<bool> is_used_up() const { return bits_.is_used_up(); }

 private:
  enum Type : std::uint8_t { Raw, Repeated, Coded, CodedAsBefore };

  void read_header();
  /// Each gives how many weights there are, or 0 if they are malformed.
  Word read_plain_weights(const Word& header) const;
  Word read_coded_weights(const Word& size);
  void read_code();
  void read_jump_table();
  void open_next_stream();
  Word decode(const Word& count);

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  const ZstdBlock& block_;
  const FseBuilder& builder_;
  HuffmanCode code_;
  Scratch lengths_;  ///< They are weights first. Symbol s has entry 255 - s.
  Scratch weight_table_;
  BackwardBits bits_;
  Var<std::uint32_t>& type_;
  Var<std::uint32_t>& has_code_;
  Var<std::uint32_t>& unclaimed_;
  // These three are offsets in the block.
  Var<std::uint32_t>& next_;  ///< Of the next raw literal, or the next stream.
  Var<std::uint32_t>& jump_;  ///< Of that stream's size.
  Var<std::uint32_t>& end_;
  Var<std::uint32_t>& streams_;      ///< That are not open yet.
  Var<std::uint32_t>& each_stream_;  ///< The literals in all but the last,
  Var<std::uint32_t>& in_stream_;    ///< and those that the open one still has at most.
};

}  // namespace treadle::bytes::decompression
