#include "algorithms/bytes/lines/dfa.hpp"

#include <algorithm>

namespace treadle::bytes::lines {
namespace {

/// Of the states and of rows for all of them: 128 MiB.
constexpr std::uint64_t most_dfa_words = 1 << 25;
/// What a hash table adds to a state, in words, and to finding one, in visits.
constexpr std::uint64_t state_overhead = 16;

}  // namespace

Dfa::Dfa(Nfa nfa, const Alphabet& alphabet)
    : nfa_(std::move(nfa)), alphabet_(alphabet), visits_(nfa_.nodes.size()), successors_(alphabet.size()) {
  for (const Side before : {NonWord, WordCharacter}) {
    for (const Side after : {Edge, NonWord, WordCharacter}) is_anchored_ &= !close({before}, after) && reached_.empty();
  }
  states_.push_back(&offsets_.try_emplace({Edge}, 0).first->first);
  add_row();
}

bool Dfa::extend(std::uint64_t limit) {
  const std::size_t before = table_.size();
  while (table_.size() < states_.size() * alphabet_.size() && work_ < limit && stored_words_ < most_dfa_words)
    add_row();
  return table_.size() != before;
}

bool Dfa::close(const State& state, Side after) {
  const std::uint32_t context = context_bit(state.back(), after);
  State pending = state;
  pending.back() = nfa_.start;
  reached_.clear();
  for (++closures_; !pending.empty(); ++work_) {
    const std::uint32_t number = pending.back();
    pending.pop_back();
    if (std::exchange(visits_[number], closures_) == closures_) continue;
    const Nfa::Node& node = nfa_.nodes[number];
    if (node.op == Nfa::Match) return true;
    if (node.op == Nfa::Symbol) reached_.push_back(number);
    if (node.op == Nfa::Split) pending.push_back(node.value);
    if (node.op == Nfa::Split || (node.op == Nfa::Assertion && (node.value & context) != 0))
      pending.push_back(node.next);
  }
  return false;
}

std::uint32_t Dfa::entry_for(State& nodes, Side side) {
  if (nodes.empty() && is_anchored_) return failed;
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  nodes.push_back(side);
  work_ += nodes.size() + state_overhead / 4;
  const auto [place, is_new] = offsets_.try_emplace(nodes, states_.size() * alphabet_.size());
  if (is_new) {
    states_.push_back(&place->first);
    stored_words_ += nodes.size() + state_overhead + alphabet_.size();
  }
  return place->second;
}

void Dfa::add_row() {
  const std::size_t row = table_.size();
  const State& state = *states_[row / alphabet_.size()];
  table_.resize(row + alphabet_.size(), matched);
  if (!close(state, Edge)) table_[row + Alphabet::LineEnd] = failed;
  table_[row + Alphabet::Multibyte] = must_decode;
  for (const Side side : {NonWord, WordCharacter}) {
    if (std::ranges::count(alphabet_.sides, side) == 0 || close(state, side)) continue;
    for (State& nodes : successors_) nodes.clear();
    std::ranges::sort(reached_, {}, [&](std::uint32_t number) { return nfa_.nodes[number].next; });
    for (const std::uint32_t number : reached_) {
      const Nfa::Node& node = nfa_.nodes[number];
      for (const std::uint32_t member : alphabet_.members[node.value]) successors_[member].push_back(node.next);
    }
    for (std::uint32_t k = Alphabet::FirstOrdinary; k < alphabet_.size(); ++k) {
      if (alphabet_.sides[k] == side) table_[row + k] = entry_for(successors_[k], side);
    }
  }
}

}  // namespace treadle::bytes::lines
