#pragma once

#include "algorithms/bytes/lines/symbols.hpp"
#include "treadle/algorithms/bytes/lines.hpp"

namespace treadle::bytes::lines {

/// All that an assertion sees of what lies on one side of an offset.
enum Side : std::uint8_t { Edge, NonWord, WordCharacter, SideCount };

/// An assertion is a set of contexts, with a bit for each pair of sides.
constexpr std::uint32_t context_bit(unsigned before, unsigned after) { return 1U << (SideCount * before + after); }

struct Term {
  enum class Kind : std::uint8_t { Sequence, Choice, Repeat, Symbol, Assertion };
  static constexpr std::uint32_t unbounded = ~0U;

  Kind kind = Kind::Sequence;
  std::uint32_t value = 0;  ///< The number of a Symbol's set, or an Assertion's contexts.
  std::uint32_t least = 1;
  std::uint32_t most = 1;
  std::vector<Term> parts{};
};

struct SyntaxTree {
  Term root;
  std::vector<SymbolSet> sets;
  SymbolSet word_characters;  ///< Empty if no assertion asks.
  bool is_utf8 = true;
  std::vector<std::string> warnings;
};

/// Of all patterns together, before and after counted repeats are written out.
constexpr std::size_t most_terms = 1 << 23;

/// One tree that matches what any of the patterns does.
SyntaxTree parse_line_patterns(const std::vector<std::string>& patterns, const LineOptions& options);

}  // namespace treadle::bytes::lines
