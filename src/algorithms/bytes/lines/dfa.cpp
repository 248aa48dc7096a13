#include "algorithms/bytes/lines/dfa.hpp"

#include <algorithm>

namespace treadle::bytes::lines {
namespace {

/// Enough for the whole DFA of most patterns, in a fraction of a millisecond.
constexpr std::uint64_t first_work = 1 << 15;
/// Of the work on entries that no text has needed yet, to that on those that one has.
constexpr std::uint64_t filling_ratio = 48;
/// A larger DFA is unlikely ever to be complete.
constexpr std::uint64_t most_filled_words = 1 << 22;
/// What a hash table adds to a state, in words.
constexpr std::uint64_t state_overhead = 16;
/// Of a base. An entry adds those of its bases first, and text seldom leads to the larger ones.
constexpr std::size_t most_base_nodes = 8;

}  // namespace

Dfa::Dfa(const Term& root, Goal goal, const Alphabet& alphabet)
    : goal_(goal),
      nfa_(root, {.is_reversed = goal == Starts, .floats = goal != Ends}),
      alphabet_(alphabet),
      visits_(nfa_.nodes.size()) {
  for (const Side last : {NonWord, WordCharacter}) {
    for (const Side next : {Edge, NonWord, WordCharacter}) {
      if (goal != Ends) pending_.push_back(nfa_.start);
      is_anchored_ &= !close(last, next) && reached_.empty();
    }
  }
  start_visits_ = std::exchange(work_, 0) / 6;
  row_for({Edge}, stops);
  for (std::uint32_t k = 0; goal == Ends && k < alphabet.size(); ++k) {
    const std::uint32_t row = row_for({nfa_.start, alphabet.sides[k]}, stops);
    table_[k] = row;
  }
  fill_until(first_work);
}

void Dfa::fill(std::uint64_t most_work) {
  fill_until(work_ + std::min(most_work, filling_ratio * (work_ - work_at_fill_)));
}

void Dfa::fill_until(std::uint64_t work) {
  while (filled_ < table_.size() && work_ < work && stored_words_ < most_filled_words) follow(0, filled_++);
  work_at_fill_ = work_;
}

bool Dfa::close(Side last, Side next) {
  const std::uint32_t context = goal_ == Starts ? context_bit(next, last) : context_bit(last, next);
  reached_.clear();
  ++closures_;
  bool has_match = false;
  while (!pending_.empty()) {
    std::uint32_t number = pending_.back();
    pending_.pop_back();
    for (bool goes_on = true; goes_on && std::exchange(visits_[number], closures_) != closures_; ++work_) {
      const Nfa::Node& node = nfa_.nodes[number];
      has_match |= node.op == Nfa::Match;
      if (node.op == Nfa::Symbol || node.op == Nfa::OtherSymbol) reached_.push_back(number);
      if (node.op == Nfa::Split) pending_.push_back(node.value);
      goes_on = node.op == Nfa::Split || (node.op == Nfa::Assertion && (node.value & context) != 0);
      number = node.next;
    }
  }
  return has_match;
}

std::uint32_t Dfa::row_for(const State& state, std::uint32_t base) {
  work_ += state.size() + state_overhead / 4;
  const auto [place, is_new] = offsets_.try_emplace(state, table_.size());
  if (is_new) {
    rows_.push_back({&place->first, base});
    table_.resize(table_.size() + alphabet_.size(), missing);
    table_[place->second + Alphabet::Multibyte] = must_decode;
    stored_words_ += state.size() + state_overhead + alphabet_.size();
  }
  return place->second;
}

std::uint32_t Dfa::base_for(std::uint32_t inherited, Side side) {
  if (inherited >= stops) return is_anchored_ ? stops : row_for({side}, stops);
  const Row& row = row_of(inherited);
  return row.state->size() <= most_base_nodes + 1 ? inherited % accepts : row.base;
}

void Dfa::add_entry(std::uint32_t place) {
  const Row row = row_of(place);
  const std::uint32_t symbol_class = place % alphabet_.size();
  const Side side = alphabet_.sides[symbol_class];
  const bool has_base = row.base != stops;
  const std::uint32_t inherited = has_base ? follow(row.base, symbol_class) : stops;
  if (inherited == missing) return;
  ++entries_;

  const auto nodes_of = [](const State* state) { return std::span(*state).first(state->size() - 1); };
  pending_.clear();
  std::ranges::set_difference(nodes_of(row.state),
                              has_base ? nodes_of(row_of(row.base).state) : std::span<const char32_t>(),
                              std::back_inserter(pending_));
  if (!has_base && goal_ != Ends) pending_.push_back(nfa_.start);
  const std::uint32_t accepted = close(static_cast<Side>(row.state->back()), side) ? accepts : inherited & accepts;
  State& next = pending_;
  for (const std::uint32_t number : reached_) {
    const Nfa::Node& node = nfa_.nodes[number];
    if (alphabet_.is_member(symbol_class, node.value) == (node.op == Nfa::Symbol)) next.push_back(node.next);
  }

  std::uint32_t entry = inherited;
  if (side == Edge || (accepted != 0 && goal_ == AnyMatch)) {
    entry = stops;
  } else if (!next.empty()) {
    if (inherited < stops) next.append(*row_of(inherited).state).pop_back();
    std::ranges::sort(next);
    next.erase(std::ranges::unique(next).begin(), next.end());
    next.push_back(side);
    entry = row_for(next, base_for(inherited, side));
  } else if (!has_base) {
    entry = base_for(stops, side);
  }
  table_[place] = entry | accepted;
}

void add_entries_to_mark(Dfa& any_match, std::span<const std::uint32_t> line) {
  for (std::uint32_t at = 0, entry = 0; entry < Dfa::stops; ++at) {
    entry = any_match.follow(entry, at < line.size() ? line[at] : +Alphabet::LineEnd);
  }
}

void add_entries_to_measure(Dfa& starts, Dfa& ends, std::span<const std::uint32_t> line) {
  const auto class_at = [&](std::size_t at) { return at < line.size() ? line[at] : +Alphabet::LineEnd; };
  std::vector<bool> is_start(line.size() + 1);
  std::uint32_t entry = 0;
  for (std::size_t at = line.size(); entry < Dfa::stops; --at) {
    entry = starts.follow(entry, class_at(at - 1));
    is_start[at] = (entry & Dfa::accepts) != 0;
  }
  std::uint64_t steps = 0;
  for (std::size_t begin = 0, end = 0; begin < line.size() && steps / most_steps_a_byte <= line.size();
       begin = std::max(begin + 1, end)) {
    if (!is_start[begin]) continue;
    entry = ends.follow(0, class_at(begin - 1));
    for (std::size_t at = begin; entry < Dfa::stops; ++at, ++steps) {
      entry = ends.follow(entry, class_at(at));
      if ((entry & Dfa::accepts) != 0) end = at;
    }
  }
}

}  // namespace treadle::bytes::lines
