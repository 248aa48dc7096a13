#pragma once

#include "algorithms/bytes/decompression/formats/zstd_literals.hpp"

namespace treadle::bytes::decompression {

/// The sequences section of a block: each has a number of literals, and a match.
class ZstdSequences {
 public:
  /// A sequence has three codes, which are described in this order.
  enum Code : std::uint8_t { LiteralLength, Offset, MatchLength, CodeCount };
  static constexpr unsigned most_states = 512;
  static constexpr unsigned scratch_words = CodeCount * most_states;

  ZstdSequences(Decoder& decoder, const ZstdBlock& block, ZstdLiterals& literals, const FseBuilder& builder,
                const Scratch& tables);

  /// Forgets the codes and the recent offsets.
  void begin_frame();

  /// The steps from Phase::SequencesHeader to Phase::BlockEnd.
  void steps();

 private:
  void read_header();
  void read_code();
  void read_first_states();
  void enter(unsigned code, const Word& state) { *entries_[code] = tables_[code * most_states + state]; }
  void read_sequence();
  void remember_offset(const Word& value, const Value<bool>& has_literals);
  Word log_of(const Word& code) const { return (logs_ >> (8 * code)) % 16; }

  Decoder& decoder_;
  Progress& progress_;
  Input& input_;
  const ZstdBlock& block_;
  ZstdLiterals& literals_;
  const FseBuilder& builder_;
  Scratch tables_;
  BackwardBits bits_;
  Var<std::uint32_t>& left_;
  /// How each code is described, and above that how many have been read.
  Var<std::uint32_t>& modes_;
  /// A byte for each code: 0 if it has no table, or else 16 plus the logarithm of its size.
  Var<std::uint32_t>& logs_;
  Var<std::uint32_t>& match_length_;  ///< It is 0 for the literals after the last match.
  /// The FseEntry of each state. It is loaded as soon as the state is known, and waited for a sequence later.
  std::vector<Var<std::uint32_t>*> entries_;
  std::vector<Var<std::uint32_t>*> offsets_;  ///< The latest first.
};

}  // namespace treadle::bytes::decompression
