// A decoder is a machine that can stop between any two steps and go on in a later launch, since devices limit how long
// a thread may loop.
#pragma once

#include <deque>

#include "algorithms/bytes/words.hpp"
#include "treadle/algorithms/bytes/decompression.hpp"

namespace treadle::bytes::decompression {

/// What a decoder does next. Those that share a Progress::repeat() are neighbours.
enum class Phase : std::uint8_t {
  Start,
  // Of the framings.
  Header,
  HeaderText,
  HeaderChecksum,
  NextFrame,
  ContentChecksum,
  Padding,
  End,
  // Of blocks.
  BlockHeader,
  CodeLengthCode,
  CodeLengths,
  SequencesHeader,
  Codes,
  Stored,
  Run,
  BlockEnd,
  Token,
  LongLiterals,
  Literals,
  Distance,
  LongMatch,
  Match,
  Done,
};

/// The places in a message's record that all decoders have. Their other variables follow, and start as 0.
enum Slot : std::uint8_t {
  PhaseSlot,
  FaultSlot,
  InputAt,
  InputBit,
  InputEnd,
  OutputAt,
  OutputEnd,
  HeldBytes,
  QueuedCommands,
  QueueBase,
  FirstFreeSlot
};
inline constexpr unsigned record_slots = 56;

class Progress {
 public:
  /// `turns` is about how many loop turns the thread takes in this launch; 0 is no limit.
  Progress(const InOut<std::uint64_t>& records, const Value<UIndex>& number, std::uint32_t turns);

  /// A variable that lasts from launch to launch. All are made before run().
  Var<std::uint32_t>& word(std::optional<Slot> slot = {}) { return keep(words_, slot); }
  Var<UIndex>& position(std::optional<Slot> slot = {}) { return keep(positions_, slot); }

  /// Repeats `steps` until the decoder is done or its turns are spent.
  void run(const Body& steps);
  /// Keeps the variables for the next launch.
  void save() const;
  /// A step, which is taken in that phase only.
  void in(Phase phase, const Body& step) const { if_(is(phase), step); }
  /// Repeats some steps, which hold no loop, while the phase is from `first` to `last` and there are turns.
  void repeat(Phase first, Phase last, const Body& steps);
  /// Leaves the loop if there are no turns left, and otherwise spends some.
  void take_turns(std::uint32_t turns);
  /// Spends all turns if the condition holds.
  void stop_if(const Value<bool>& condition) { *turns_ = select(condition, 0, turns_.value().get()); }
  /// Accounts for a loop of bounded length.
  void spend(std::uint32_t turns);

  Value<bool> is(Phase phase) const { return phase_ == static_cast<unsigned>(phase); }
  void go(Phase next) { phase_ = static_cast<unsigned>(next); }
  void go(const Value<bool>& condition, Phase next, Phase otherwise);
  /// Unless the condition holds, ends the decoder with a fault and leaves the innermost loop.
  void require(const Value<bool>& condition, Fault fault);
  /// The same with the fault of the first that does not hold, in one branch.
  void require(const std::vector<std::pair<Value<bool>, Fault>>& conditions);

 private:
  template <class T>
  using Kept = std::deque<std::pair<unsigned, Var<T>>>;

  template <class T>
  Var<T>& keep(Kept<T>& kept, std::optional<Slot> slot);

  InOut<std::uint64_t> records_;
  Value<UIndex> first_slot_;
  unsigned free_slot_ = FirstFreeSlot;
  Kept<std::uint32_t> words_;
  Kept<UIndex> positions_;
  Var<std::uint32_t>& phase_;
  Var<std::uint32_t>& fault_;
  std::optional<Var<std::int32_t>> turns_;
};

template <class T>
Var<T>& Progress::keep(Kept<T>& kept, std::optional<Slot> slot) {
  const unsigned place = slot ? unsigned{*slot} : free_slot_++;
  return kept.emplace_back(place, Var<T>(cast<T>(records_[first_slot_ + place]))).second;
}

}  // namespace treadle::bytes::decompression
