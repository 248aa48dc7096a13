// Runs an automaton forward, and knows for each active position the leftmost start of a partial match that is there.
//
// Most positions only follow the one before them, as all of ".{1000}" do. So the start of position p after t bytes is
// kept in slot p - t of a ring, where it passes to the next position at no cost. A step then takes time only for the
// words of a set, and for the positions that are entered in some other way.
#pragma once

#include "algorithms/bytes/search/machine.hpp"

namespace treadle::bytes {

class StartTracker {
 public:
  static constexpr std::uint64_t inactive = ~0ULL;

  /// No position is active.
  explicit StartTracker(const Machine& machine);

  /// Does nothing if `start` is `inactive`.
  void activate(const Word& position, const Offset& start) const;
  Offset start_of(const Word& position) const;

  void run(const Part& part, const std::function<void(const Word& end, const Offset& start)>& matched = {}) const;

  /// The offset after the last byte of a part that no position takes, or else the part's first.
  Word after_last_stop(const Part& part) const;

 private:
  /// Gives one of a set's words, by its number.
  using Set = std::function<Word(const Word&)>;

  Set in_table(const Word& place) const;
  void for_each_word(const std::function<void(const Word&)>& visit) const;
  Word slot(const Word& position) const;
  /// Over the active positions of a set.
  Offset leftmost_in(const Set& set) const;
  /// Visits the links that hold in a context and lead to a position which takes the byte.
  void for_each_link(const Word& context, const Set& taking,
                     const std::function<void(const Word& number, const Set& from, const Set& to)>& visit) const;
  void step(const Word& at, const Word& context) const;

  const Machine& machine_;
  const MachineLayout& layout_;
  Word words_;  ///< That this automaton's sets use.
  InOut<std::uint32_t> active_;
  InOut<std::uint64_t> starts_;
  InOut<std::uint64_t> link_starts_;
  mutable Var<std::uint32_t> steps_{0};
};

}  // namespace treadle::bytes
