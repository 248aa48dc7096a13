// Glushkov's automaton: a position for each byte or class of an expression, of which any set may be active. Its size
// follows the expression's, where a deterministic one for "key[a-z]{40}" would have millions of states.
#pragma once

#include <bitset>
#include <map>

#include "algorithms/bytes/search/syntax/expression.hpp"

namespace treadle::bytes {

using Positions = std::bitset<Patterns::most_positions>;

/// Tests see only the kinds of what lies on each side of an offset. Bit 8 * before + after stands for such a context.
using Contexts = std::uint64_t;
inline constexpr Contexts every_context = ~0ULL;
constexpr unsigned kind_count = 8;
constexpr unsigned edge_kind = 0;
constexpr unsigned final_lf_kind = 1;

/// Positions, by the contexts in which they count.
using Conditional = std::map<Contexts, Positions>;

/// In these contexts, any position of one set may be followed by any of the other.
struct Link {
  Contexts contexts;
  Positions from;
  Positions to;
};

constexpr std::size_t most_links = 256;

struct Automaton {
  std::vector<ByteSet> classes;  ///< Of each position.
  std::array<std::uint8_t, 256> kinds{};
  bool has_tests = false;

  Conditional first;
  Conditional last;
  Positions after_previous;  ///< Those that may follow the position before them,
  Positions after_itself;    ///< and themselves. Links are the rest.
  std::vector<Link> links;

  std::uint32_t shortest = 0;  ///< Of its matches.
  std::uint32_t longest = 0;   ///< May be Expression::unbounded.
};

Automaton automaton_of(const Expression& expression);

}  // namespace treadle::bytes
