// The subset construction, breadth first and only as far as it pays. The whole DFA of "a.{30}b" has a billion states,
// but text seldom leads far from the first. A line that reaches a state with no row is left to the NFA.
#pragma once

#include <unordered_map>

#include "algorithms/bytes/lines/alphabet.hpp"
#include "algorithms/bytes/lines/nfa.hpp"

namespace treadle::bytes::lines {

class Dfa {
 public:
  /// Entries other than the offset of a row.
  static constexpr std::uint32_t matched = ~0U;
  static constexpr std::uint32_t failed = ~1U;  ///< The rest of the line cannot change that.
  static constexpr std::uint32_t must_decode = ~2U;

  /// It has a first row, with which a line starts.
  Dfa(Nfa nfa, const Alphabet& alphabet);

  /// Adds rows until work() reaches `limit`, none is missing, or memory forbids more. Gives whether it added any.
  bool extend(std::uint64_t limit);
  /// All that it has taken so far, in visits of an NFA's node.
  std::uint64_t work() const { return work_; }

  /// A row for each state, with an entry for each class. An offset past the end is that of a missing row.
  const std::vector<std::uint32_t>& table() const { return table_; }

 private:
  /// The nodes that the last symbol led to, in ascending order, and then that symbol's Side.
  using State = std::u32string;

  /// Fills `reached_` with the Symbol nodes that need no further input, and gives whether a match ends here.
  bool close(const State& state, Side after);
  std::uint32_t entry_for(State& nodes, Side side);
  void add_row();

  Nfa nfa_;
  const Alphabet& alphabet_;
  bool is_anchored_ = true;  ///< Matches start only where lines do.
  std::unordered_map<State, std::uint32_t> offsets_;
  std::vector<const State*> states_;
  std::vector<std::uint32_t> table_;
  std::uint64_t work_ = 0;
  std::uint64_t stored_words_ = 0;

  std::vector<std::uint64_t> visits_;  ///< For each node, the last closure that reached it.
  std::uint64_t closures_ = 0;
  std::vector<std::uint32_t> reached_;
  std::vector<State> successors_;  ///< For each class.
};

}  // namespace treadle::bytes::lines
