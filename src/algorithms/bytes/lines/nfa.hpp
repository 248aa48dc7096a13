// Thompson's automaton, with the common prefixes of alternatives merged, so that a list of words becomes a trie.
#pragma once

#include "algorithms/bytes/lines/syntax.hpp"

namespace treadle::bytes::lines {

struct Nfa {
  /// OtherSymbol takes any symbol outside its set. Only an NFA that floats has it.
  enum Op : std::uint8_t { Match, Symbol, Split, Assertion, OtherSymbol };

  struct Node {
    std::uint32_t op;
    std::uint32_t value;  ///< A Symbol's set, a Split's other successor, or an Assertion's contexts.
    std::uint32_t next;
  };

  struct Reading {
    bool is_reversed = false;  ///< It reads a match from its end to its start.
    /// A thread starts at every offset, and it matters only where one accepts. A repeat that is read first can then do
    /// with one thread, where it would have one for each of its count.
    bool floats = false;
  };

  /// Throws ArgumentError if it would be too large.
  Nfa(const Term& root, Reading reading);

  std::vector<Node> nodes;
  std::uint32_t start = 0;
};

}  // namespace treadle::bytes::lines
