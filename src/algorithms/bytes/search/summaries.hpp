// Where long automata stand between pieces, however long they have been running.
//
// A piece's summary holds, for each position, its Origins over that piece. Summaries of 16 neighbours make one of the
// next level, and so on. So going back to the start of the window takes at most 15 steps a level, and nothing relies on
// an automaton forgetting its past. A piece that is not marked has no summary: no match crosses its end.
//
// That costs a run over each piece for each position, which only a GPU can afford for a large automaton. A group that
// sweeps instead runs forward from the last byte that stops the automaton, and keeps each position's start at the end
// of each piece.
#pragma once

#include "algorithms/bytes/search/start_tracker.hpp"

namespace treadle::bytes {

/// Marked pieces of a window.
struct Marked {
  Buffer<std::uint32_t> marks;
  Buffer<std::uint32_t> list;  ///< 32 * piece + member, in the order of members and then of pieces.
  Count count;
};

class Summaries {
 public:
  /// The scratch that so many pieces take.
  static std::uint64_t words_for(const Group& group, std::uint64_t pieces);

  Summaries(Stream& stream, const Window& window, const Group& group, Marked marked,
            const Buffer<std::uint64_t>& under_way, const Buffer<std::uint32_t>& scratch);

  /// What is under way where the window ends.
  Buffer<std::uint64_t> at_end(Stream& stream) const;

  void add_to(KernelCall& call) const { call.with(marked_.marks, nodes_, entering_, under_way_, slots_, members_); }
  /// In a kernel: the positions that are active before a marked piece.
  Bits entering(const Machine& machine, const Word& piece) const;
  /// In a kernel: puts a tracker in that state.
  void enter(const StartTracker& tracker, const Machine& machine, const Word& piece) const;
  /// In a kernel of a group that does not sweep: the leftmost start of a partial match that is at one of the positions
  /// before a piece, or 2^64 - 1.
  Offset leftmost_start(const Machine& machine, const Bits& positions, const Word& piece) const;

 private:
  static constexpr unsigned level_bits = 4;
  static constexpr unsigned most_levels = 6;
  using Visit = std::function<void(const Machine& machine, const Word& number, const Word& position)>;

  /// leftmost_start() for one position, in any group.
  Offset start_at(const Machine& machine, const Word& position, const Word& piece) const;
  void sweep(Stream& stream) const;
  void summarise_pieces(Stream& stream) const;
  void summarise_level(Stream& stream, std::uint32_t level) const;
  void find_entering(Stream& stream) const;
  /// Visits each position of the long automata for some items, which `item` gives as the list does.
  void for_each_position(Stream& stream, KernelCall call, const Count& items,
                         const std::function<Word(const Word&)>& item, const Visit& visit) const;

  Value<bool> is_marked(const Machine& machine, const Word& piece) const;
  Word entering_place(const Machine& machine, const Word& piece) const;
  void clear_entering(const Machine& machine, const Word& piece) const;
  Word node_place(const Machine& machine, const Word& level, const Word& node, const Word& position) const;
  void store(const Word& place, const Origins& origins) const;
  Origins walk_back(const Machine& machine, const Bits& from, const Part& pieces, const Word& top_level) const;

  const Window& window_;
  const Group& group_;
  Marked marked_;
  Buffer<std::uint64_t> under_way_;
  Buffer<std::uint32_t> entering_;
  Buffer<std::uint32_t> nodes_;
  Param slots_;
  Param members_;
};

}  // namespace treadle::bytes
