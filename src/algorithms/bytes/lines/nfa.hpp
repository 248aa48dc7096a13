// Thompson's automaton, with the common prefixes of alternatives merged, so that a list of words becomes a trie.
#pragma once

#include "algorithms/bytes/lines/syntax.hpp"

namespace treadle::bytes::lines {

struct Nfa {
  enum Op : std::uint8_t { Match, Symbol, Split, Assertion };

  struct Node {
    std::uint32_t op;
    std::uint32_t value;  ///< A Symbol's set, a Split's other successor, or an Assertion's contexts.
    std::uint32_t next;
  };

  /// A reversed one reads a match from its end to its start. Throws ArgumentError if it would be too large.
  Nfa(const Term& root, bool is_reversed);

  std::vector<Node> nodes;
  std::uint32_t start = 0;
};

}  // namespace treadle::bytes::lines
