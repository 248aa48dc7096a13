#include <algorithm>

#include "algorithms/bytes/search/group.hpp"
#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::bytes {
namespace {

using Members = std::vector<const CompiledAutomaton*>;
using TableWords = std::vector<std::uint32_t>;

struct SearchPolicy {
  bool has_banks;  ///< Whether threads that read one table at once can be in each other's way.
  std::uint32_t words_a_load;
  bool loads_whole_rows;
  /// An automaton of more words tracks where its matches start.
  std::uint32_t most_untracked_words;
  bool tracks_long_matches;
  /// A sweep may leave one core with all the work, so it is only for a long automaton of more positions.
  std::uint32_t most_summarised_positions;
};
constexpr primitives::DevicePolicy<SearchPolicy> search_policy = {.parallel = {true, 4, false, 4, false, ~0U},
                                                                  .sequential = {false, 8, true, 1, true, 64}};

bool spreads_filters(const DeviceProperties& device) {
  return search_policy.on(device).has_banks && device.target.shared_bytes >= FilterLayout::spread_bytes;
}

/// With one more, a filter that is not spread takes 12 KiB of shared memory.
std::size_t most_factor_words(const DeviceProperties& device) { return spreads_filters(device) ? 15 : 11; }

FilterLayout filter_layout(const DeviceProperties& device, std::uint32_t factor_words) {
  const SearchPolicy policy = search_policy.on(device);
  auto words = static_cast<std::uint32_t>(factor_words == 1 ? 2 : round_up(factor_words + 1, policy.words_a_load));
  if (spreads_filters(device)) words = std::bit_ceil(words);
  return {words, policy.loads_whole_rows ? words : std::min(words, policy.words_a_load), spreads_filters(device)};
}

std::uint32_t words_for(const Automaton& automaton) {
  return static_cast<std::uint32_t>(std::bit_ceil(ceil_div(automaton.classes.size(), 32)));
}

bool has_tested_link(const CompiledAutomaton* member) {
  return std::ranges::any_of(member->automaton.links, [](const Link& link) { return link.contexts != every_context; });
}

/// The first bit of each factor, none of which straddles two words, and then the number of words.
std::vector<std::uint32_t> factor_places(const Members& members) {
  std::vector<std::uint32_t> used;
  std::vector<std::uint32_t> places;
  for (const CompiledAutomaton* member : members) {
    const auto length = static_cast<std::uint32_t>(member->factor.classes.size());
    const auto word = static_cast<std::uint32_t>(
        std::ranges::find_if(used, [&](std::uint32_t bits) { return bits + length <= 32; }) - used.begin());
    if (word == used.size()) used.push_back(0);
    places.push_back(32 * word + used[word]);
    used[word] += length;
  }
  places.push_back(static_cast<std::uint32_t>(used.size()));
  return places;
}

void write_factor(TableWords& words, const FilterLayout& layout, const std::vector<ByteSet>& factor,
                  std::uint32_t first, std::uint32_t owner) {
  const auto last = static_cast<std::uint32_t>(first + factor.size() - 1);
  for (std::uint32_t bit = first; bit <= last; ++bit) {
    factor[bit - first].for_each([&](unsigned byte) { words[layout.place(byte, bit / 32)] |= 1U << (bit % 32); });
  }
  words[layout.starts + first / 32] |= 1U << (first % 32);
  words[layout.ends + last / 32] |= 1U << (last % 32);
  words[layout.owners + last] = owner;
}

/// For each byte of a one-word set and each of its values, the `far` ends of the links that it holds a `near` end of.
void append_link_table(TableWords& words, const std::vector<Link>& links, Positions Link::* near,
                       Positions Link::* far) {
  const std::size_t base = words.size();
  words.resize(base + MachineLayout::link_table_size);
  for (const Link& link : links) {
    const auto near_ends = static_cast<std::uint32_t>((link.*near).to_ulong());
    const auto far_ends = static_cast<std::uint32_t>((link.*far).to_ulong());
    for (std::uint32_t k = 0; k < MachineLayout::link_table_size; ++k) {
      if (((k % 256 << (k / 256 * 8)) & near_ends) != 0) words[base + k] |= far_ends;
    }
  }
}

void append_machine(TableWords& words, const MachineLayout& layout, const Automaton& automaton) {
  const std::size_t base = words.size();
  words.resize(base + layout.links);
  const auto add_position = [&](std::size_t at, std::size_t position) {
    words[base + at + position / 32] |= 1U << (position % 32);
  };
  const auto add_all = [&](std::size_t at, const Positions& positions) {
    for (std::size_t k = 0; k < automaton.classes.size(); ++k) {
      if (positions[k]) add_position(at, k);
    }
  };
  const auto add_by_context = [&](std::size_t at, const Conditional& conditional) {
    for (const auto& [contexts, positions] : conditional) {
      for (std::size_t k = 0; k < (automaton.has_tests ? 64U : 1U); ++k) {
        if (((contexts >> k) & 1) != 0) add_all(at + k * layout.words, positions);
      }
    }
  };
  for (std::size_t k = 0; k < automaton.classes.size(); ++k) {
    automaton.classes[k].for_each([&](unsigned byte) { add_position(layout.classes + byte * layout.words, k); });
  }
  for (std::size_t byte = 0; byte < 256; ++byte) words[base + layout.kinds + byte] = automaton.kinds[byte];
  add_by_context(layout.first, automaton.first);
  add_by_context(layout.last, automaton.last);
  add_all(layout.after_previous, automaton.after_previous);
  add_all(layout.after_itself, automaton.after_itself);
  if (layout.tabulates_links && !automaton.links.empty()) {
    append_link_table(words, automaton.links, &Link::from, &Link::to);
    append_link_table(words, automaton.links, &Link::to, &Link::from);
  }
  for (const Link& link : automaton.links) {
    add_all(layout.linked_from, link.from);
    add_all(layout.linked_to, link.to);
    const std::size_t at = words.size() - base;
    words.resize(words.size() + layout.link_size);
    words[base + at] = static_cast<std::uint32_t>(link.contexts);
    words[base + at + 1] = static_cast<std::uint32_t>(link.contexts >> 32);
    add_all(at + layout.link_from, link.from);
    add_all(at + layout.link_to, link.to);
  }
  words.resize(round_up(words.size(), 4));
}

/// Running back from a hit takes a step for each byte of its match and each word of a set, and a summary takes that for
/// each position. A tracker's cost does not grow so, but it is the slower for small automata where threads are many,
/// and takes too many turns for a device that limits them.
bool tracks_starts(const DeviceProperties& device, std::uint32_t words, bool has_long) {
  if (device.target.quirks.loop_turns != 0) return false;
  const SearchPolicy policy = search_policy.on(device);
  return words > policy.most_untracked_words || (has_long && policy.tracks_long_matches);
}

Group group_of(Stream& stream, const Members& unordered, std::uint32_t piece) {
  const std::vector<std::uint32_t> places = factor_places(unordered);
  const auto is_long = [&](std::size_t k) { return unordered[k]->automaton.longest > piece; };
  std::vector<std::size_t> order = make_list(unordered.size(), [](std::size_t k) { return k; });
  std::ranges::stable_partition(order, is_long);

  std::uint32_t set_words = 1;
  for (const CompiledAutomaton* member : unordered) set_words = std::max(set_words, words_for(member->automaton));
  const bool tracks = tracks_starts(stream.device().properties(), set_words, !order.empty() && is_long(order[0]));
  const bool tabulates = set_words == 1 && std::ranges::none_of(unordered, has_tested_link);
  Group group = {piece, filter_layout(stream.device().properties(), places.back()), {set_words, tabulates}};
  const std::uint32_t filter_words = group.filter.words;
  TableWords words(group.filter.size + unordered.size() * Group::HeaderWords);
  const auto stops_at = [&](unsigned byte) -> std::uint32_t& {
    return words[group.filter.place(byte, filter_words - 1)];
  };
  ByteSet::all().for_each([&](unsigned byte) { stops_at(byte) = ~0U; });
  words[group.filter.starts + filter_words - 1] = ~0U;
  for (const std::size_t k : order) {
    const Automaton& automaton = unordered[k]->automaton;
    const auto positions = static_cast<std::uint32_t>(automaton.classes.size());
    write_factor(words, group.filter, unordered[k]->factor.classes, places[k], group.count);
    const std::size_t header = group.filter.size + group.count * Group::HeaderWords;
    words[header + Group::Number] = unordered[k]->pattern;
    words[header + Group::Place] = static_cast<std::uint32_t>(words.size());
    words[header + Group::LinkCount] = static_cast<std::uint32_t>(automaton.links.size());
    words[header + Group::Shortest] = automaton.shortest;
    words[header + Group::Longest] = automaton.longest;
    words[header + Group::PositionCount] = positions;
    words[header + Group::FirstSlot] = group.slots;
    words[header + Group::RandomBytes] = unordered[k]->random_bytes;
    group.has_random_bytes = group.has_random_bytes || unordered[k]->random_bytes != 0;
    append_machine(words, group.machine, automaton);
    if (is_long(k)) {
      ByteSet alphabet;
      for (const ByteSet& set : automaton.classes) alphabet |= set;
      alphabet.for_each([&](unsigned byte) { stops_at(byte) &= ~(1U << group.count); });
      group.most_positions = std::max(group.most_positions, positions);
      group.first_slots[unordered[k]->pattern] = group.slots;
      group.slots += positions;
      ++group.long_count;
    }
    if (automaton.longest <= std::min(piece, Group::brief_bytes)) group.brief |= 1U << group.count;
    if (unordered[k]->factor.leads && piece >= longest_factor) group.led |= 1U << group.count;
    group.has_tests = group.has_tests || automaton.has_tests;
    ++group.count;
  }
  group.tracks_starts = tracks;
  group.sweeps = group.most_positions > search_policy.on(stream.device()).most_summarised_positions;
  group.words = stream.upload(words);
  return group;
}

}  // namespace

std::vector<Group> groups_of(Stream& stream, const std::vector<CompiledAutomaton>& automata, std::uint32_t piece) {
  const std::uint64_t most_turns = stream.device().properties().target.quirks.loop_turns;
  for (const CompiledAutomaton& one : automata) {
    const std::uint64_t turns = 48 + (one.automaton.links.size() + 1) * std::max(words_for(one.automaton), 2U);
    while (most_turns != 0 && piece > 16 && piece * turns > most_turns) piece /= 2;
  }
  // A group's sets all have the size of its largest, and a group with no long automaton takes fewer passes.
  const auto size_class = [](const CompiledAutomaton* one) { return std::max(words_for(one->automaton), 4U); };
  Members all = map_list(automata, [](const CompiledAutomaton& one) { return &one; });
  std::ranges::stable_sort(all, {}, [&](const CompiledAutomaton* one) {
    return std::tuple(size_class(one), one->automaton.longest <= piece, words_for(one->automaton));
  });
  std::vector<Members> sets;
  for (const CompiledAutomaton* one : all) {
    const bool fits =
        !sets.empty() && sets.back().size() < 32 && size_class(sets.back()[0]) == size_class(one) &&
        factor_places(joined(sets.back(), {one})).back() <= most_factor_words(stream.device().properties());
    if (!fits) sets.emplace_back();
    sets.back().push_back(one);
  }
  return map_list(sets, [&](const Members& members) { return group_of(stream, members, piece); });
}

}  // namespace treadle::bytes
