// The subset construction, only as far as it pays. The whole DFA of "a.{30}b" has a billion states, but text leads to
// few of them. The table starts with the entries nearest to its first state, and then gains those that a text has been
// seen to need. A kernel leaves a line that meets a missing entry undecided.
#pragma once

#include <span>
#include <unordered_map>

#include "algorithms/bytes/lines/alphabet.hpp"
#include "algorithms/bytes/lines/nfa.hpp"

namespace treadle::bytes::lines {

class Dfa {
 public:
  enum Goal : std::uint8_t {
    AnyMatch,  ///< Reads a line forward, up to the first end of a match.
    Starts,    ///< Reads a line backward, and accepts wherever a match starts.
    Ends,      ///< Reads the symbol before an offset, or LineEnd, and then accepts wherever a match from there ends.
  };

  /// An entry is the offset of the next row, or has the bit `stops`. Either has the bit `accepts` if the DFA accepts
  /// just before the entry's symbol.
  static constexpr std::uint32_t stops = 1U << 31;
  static constexpr std::uint32_t accepts = 1U << 30;
  static constexpr std::uint32_t missing = stops | 1;
  static constexpr std::uint32_t must_decode = stops | 2;

  /// A run starts with the first row.
  Dfa(const Term& root, Goal goal, const Alphabet& alphabet);

  /// The entry for a class in the row that `entry` leads to. It is added if it is missing, unless the table is full.
  std::uint32_t follow(std::uint32_t entry, std::uint32_t symbol_class) {
    const std::uint32_t place = entry % accepts + symbol_class;
    if (table_[place] == missing && !is_full()) add_entry(place);
    return table_[place];
  }

  /// Adds entries breadth first, so that a DFA of moderate size is soon complete. Its work is at most `most_work`, and
  /// is in proportion to what follow() has done since the last call.
  void fill(std::uint64_t most_work);

  bool is_full() const { return stored_words_ >= most_words; }
  std::uint64_t nodes() const { return nfa_.nodes.size(); }
  std::uint64_t entries() const { return entries_; }
  /// A guess at how many nodes a simulation of the NFA visits for each symbol.
  std::uint64_t visits_a_symbol() const { return start_visits_ + work_ / std::max<std::uint64_t>(entries_, 1); }

  /// A row for each state, with an entry for each class.
  const std::vector<std::uint32_t>& table() const { return table_; }

 private:
  /// Of the states and their rows: 128 MiB.
  static constexpr std::uint64_t most_words = 1 << 25;

  /// The nodes that the last symbol led to, in ascending order, and then that symbol's Side.
  using State = std::u32string;

  struct Row {
    const State* state;
    /// The row of a state that has some of this one's nodes and the same Side, or `stops`. As with Aho and Corasick's
    /// failure links, an entry is that row's, and what the other nodes add to it.
    std::uint32_t base;
  };

  const Row& row_of(std::uint32_t entry) const { return rows_[entry % accepts / alphabet_.size()]; }
  /// Moves from `pending_` to `reached_`, the nodes that need no further input. Gives whether the DFA accepts here.
  bool close(Side last, Side next);
  std::uint32_t row_for(const State& state, std::uint32_t base);
  /// For the state that another one leads to, whose base leads to `inherited`.
  std::uint32_t base_for(std::uint32_t inherited, Side side);
  void fill_until(std::uint64_t work);
  void add_entry(std::uint32_t place);

  Goal goal_;
  Nfa nfa_;
  const Alphabet& alphabet_;
  bool is_anchored_ = true;  ///< Threads of the NFA start only where a run does.
  std::unordered_map<State, std::uint32_t> offsets_;
  std::vector<Row> rows_;
  std::uint32_t filled_ = 0;  ///< No entry before this one is missing.
  std::vector<std::uint32_t> table_;
  std::uint64_t entries_ = 0;
  std::uint64_t work_ = 0;  ///< In visits of an NFA's node.
  std::uint64_t work_at_fill_ = 0;
  std::uint64_t start_visits_ = 0;
  std::uint64_t stored_words_ = 0;

  std::vector<std::uint32_t> visits_;  ///< For each node, the last closure that reached it.
  std::uint32_t closures_ = 0;
  std::vector<std::uint32_t> reached_;
  State pending_;
};

/// Adds the entries that scan_with_dfa() needs for a line of these classes.
void add_entries_to_mark(Dfa& any_match, std::span<const std::uint32_t> line);
/// The same for measure_with_dfas().
void add_entries_to_measure(Dfa& starts, Dfa& ends, std::span<const std::uint32_t> line);

/// Runs from each start in turn may take quadratic time, as those of "a|(aa)*c" do on a line of "a". A line is left to
/// the NFA once they have taken more steps than this for each of its bytes.
constexpr std::uint32_t most_steps_a_byte = 16;

}  // namespace treadle::bytes::lines
