// Symbols that no pattern tells apart share a class, so that an automaton has a few columns and not a million.
#pragma once

#include "algorithms/bytes/lines/syntax.hpp"

namespace treadle::bytes::lines {

struct Alphabet {
  /// `table` starts with a class for each byte. Two that have no symbols say that it is LF, or must be decoded.
  enum Class : std::uint8_t { LineEnd, Multibyte, FirstOrdinary };
  /// Then come the classes of the code points of up to two bytes,
  static constexpr std::uint32_t direct = 256;
  static constexpr std::uint32_t direct_count = 0x800;
  /// and last the first symbol and the class of each run of symbols, in ascending order.
  static constexpr std::uint32_t runs = direct + direct_count;

  explicit Alphabet(const SyntaxTree& tree);

  std::uint32_t size() const { return static_cast<std::uint32_t>(sides.size()); }

  bool is_member(std::uint32_t symbol_class, std::uint32_t set) const {
    return ((members[set * set_words + symbol_class / 32] >> (symbol_class % 32)) & 1) != 0;
  }
  /// Of each symbol in a text.
  std::vector<std::uint32_t> classes_of(std::string_view text) const;

  std::vector<std::uint32_t> table;
  std::vector<Side> sides;             ///< Of each class.
  std::vector<std::uint32_t> members;  ///< For each of the tree's sets, a bit for each class,
  std::uint32_t set_words = 0;         ///< in so many words.
};

}  // namespace treadle::bytes::lines
