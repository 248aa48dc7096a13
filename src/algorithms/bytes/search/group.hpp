// Automata are searched in groups of up to 32. A filter reads every byte, and marks for each automaton the pieces in
// which it could match. The automata then run on their marked pieces alone.
#pragma once

#include <map>

#include "algorithms/bytes/search/automaton.hpp"
#include "algorithms/bytes/search/hit_list.hpp"

namespace treadle::bytes {

struct CompiledAutomaton {
  std::uint32_t pattern;
  Automaton automaton;
  Factor factor;
  std::uint32_t random_bytes;
};

/// Where the parts of one automaton lie, for sets of positions of so many words.
struct MachineLayout {
  std::uint32_t words;
  /// If a set is one word and no link has a test, two tables come before the links. For each byte of a set and
  /// each of its values, the first has the positions that links lead to, and the second those that they come from.
  bool tabulates_links;

  static constexpr std::uint32_t link_table_size = 4 * 256;

  std::uint32_t classes = 0;  ///< For each byte, the positions that take it.
  std::uint32_t kinds = classes + 256 * words;
  std::uint32_t first = kinds + 256;  ///< For each context.
  std::uint32_t last = first + kind_count * kind_count * words;
  std::uint32_t after_previous = last + kind_count * kind_count * words;
  std::uint32_t after_itself = after_previous + words;
  std::uint32_t linked_from = after_itself + words;  ///< By any link.
  std::uint32_t linked_to = linked_from + words;
  std::uint32_t links = linked_to + words;

  // A link is its contexts and then its two sets.
  std::uint32_t link_from = std::max(words, 2U);
  std::uint32_t link_to = link_from + words;
  std::uint32_t link_size = link_to + words;
  std::uint32_t first_link = links + (tabulates_links ? 2 * link_table_size : 0);
};

/// Where the filter lies, whose state has a bit for each class of each factor. One further word has a bit for each
/// automaton, and says that a byte stops it: it is short, or has no position that takes the byte.
struct FilterLayout {
  std::uint32_t words;  ///< With that one: 2, or a whole number of vectors.
  /// A byte's words lie in runs of so many. All bytes' first runs come first, so that each run's loads use every bank.
  std::uint32_t run;
  /// Whether shared memory gives each byte a line across all its banks, with as many copies of its words as fit. No two
  /// threads then wait for one bank. It needs `spread_bytes`, and a power of two of words.
  bool is_spread;

  static constexpr std::uint32_t banks = 32;
  static constexpr std::uint32_t spread_bytes = 256 * banks * 4;

  std::uint32_t starts = 256 * words;   ///< The first bit of each factor,
  std::uint32_t ends = starts + words;  ///< its last,
  std::uint32_t owners = ends + words;  ///< and for each bit its automaton.
  std::uint32_t size = owners + 32 * words;

  template <class T, class U>
  T place(const T& byte, const U& word) const {
    return byte * run + (word / run * 256 * run + word % run);
  }
};

/// A long automaton is one whose matches may be longer than a piece. Those come first in their group.
struct Group {
  /// The words that describe each automaton. They follow the filter.
  enum Header : std::uint8_t {
    Number,
    Place,
    LinkCount,
    Shortest,
    Longest,
    PositionCount,
    FirstSlot,
    RandomBytes,
    HeaderWords
  };
  static constexpr std::uint32_t brief_bytes = 64;

  std::uint32_t piece;
  FilterLayout filter;
  MachineLayout machine;
  bool has_tests = false;
  bool has_random_bytes = false;
  /// Whether hits get their starts from a StartTracker, and not by running back from each.
  bool tracks_starts = false;
  /// Whether the states between pieces come from a StartTracker too, and not from a tree of summaries.
  bool sweeps = false;
  std::uint32_t count = 0;
  std::uint32_t long_count = 0;
  std::uint32_t brief = 0;           ///< A bit for each automaton whose matches are within `brief_bytes`.
  std::uint32_t led = 0;             ///< And for each whose matches start at most a piece before their factors.
  std::uint32_t most_positions = 0;  ///< Of a long automaton.
  std::uint32_t slots = 0;           ///< The positions of all long automata.
  Buffer<std::uint32_t> words{};
  /// The first slot of each long automaton, by the number of its pattern.
  std::map<std::uint32_t, std::uint32_t> first_slots{};

  void add_to(KernelCall& call) const {
    call.with(piece, filter.words, filter.is_spread, machine.words, machine.tabulates_links, has_tests, words);
    call.with(has_random_bytes, tracks_starts, sweeps);
  }
};

std::vector<Group> groups_of(Stream& stream, const std::vector<CompiledAutomaton>& automata, std::uint32_t piece);

/// For each piece of the window, a bit for each automaton of which a match may hold any of its bytes that matter: its
/// last, or for a long automaton any.
void mark_pieces(Stream& stream, const Window& window, const Group& group, const Buffer<std::uint64_t>& under_way,
                 const Buffer<std::uint32_t>& marks);

/// `under_way` has, for each slot, the leftmost start of a partial match that is at that position, or 2^64 - 1. It is
/// replaced by another buffer, unless this is the last chunk.
void find_matches(Stream& stream, const Chunk& chunk, const Group& group, const SearchOptions& options,
                  Buffer<std::uint64_t>& under_way, HitList& hits);

}  // namespace treadle::bytes
