#include "algorithms/bytes/decompression/progress.hpp"

#include "treadle/base/error.hpp"

namespace treadle::bytes::decompression {

Progress::Progress(const InOut<std::uint64_t>& records, const Value<UIndex>& number, std::uint32_t turns)
    : records_(records), first_slot_(number * record_slots), phase_(word(PhaseSlot)), fault_(word(FaultSlot)) {
  if (turns != 0) turns_.emplace(turns);
}

void Progress::run(const Body& steps) {
  if (free_slot_ > record_slots) throw KernelError("decompress: a decoder has more variables than its record holds");
  while_([&] { return !is(Phase::Done); },
         [&] {
           // Software Vulkan counts a turn for each loop that a thread passes by.
           take_turns(64);
           steps();
         });
}

void Progress::save() const {
  for (const auto& [slot, word] : words_) records_.store(first_slot_ + slot, cast<std::uint64_t>(word));
  for (const auto& [slot, position] : positions_) records_.store(first_slot_ + slot, cast<std::uint64_t>(position));
}

void Progress::repeat(Phase first, Phase last, const Body& steps) {
  const auto lowest = static_cast<unsigned>(first);
  while_([&] { return phase_ - lowest <= static_cast<unsigned>(last) - lowest; },
         [&] {
           take_turns(1);
           steps();
         });
}

void Progress::take_turns(std::uint32_t turns) {
  if (turns_) if_(*turns_ <= 0, [] { break_(); });
  spend(turns);
}

void Progress::spend(std::uint32_t turns) {
  if (turns_) *turns_ -= turns;
}

void Progress::go(const Value<bool>& condition, Phase next, Phase otherwise) {
  if_(condition, [&] { go(next); }).else_([&] { go(otherwise); });
}

void Progress::require(const Value<bool>& condition, Fault fault) { require({{condition, fault}}); }

void Progress::require(const std::vector<std::pair<Value<bool>, Fault>>& conditions) {
  Value<bool> all = true;
  for (const auto& [holds, fault] : conditions) all = all && holds;
  if_(!all, [&] {
    Word first = static_cast<unsigned>(conditions.back().second);
    for (std::size_t k = conditions.size() - 1; k-- > 0;) {
      first = select(conditions[k].first, first, static_cast<unsigned>(conditions[k].second));
    }
    fault_ = first;
    go(Phase::Done);
    break_();
  });
}

}  // namespace treadle::bytes::decompression
