#include "algorithms/bytes/lines/alphabet.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes::lines {
namespace {

/// Bounds the bits that say which classes each set has, and the time to find them.
constexpr std::uint64_t most_memberships = 1 << 28;

/// The runs of symbols between all ends of the sets' own runs, and a label for each.
struct Partition {
  std::vector<char32_t> starts = {0, symbol_count};
  std::vector<std::uint32_t> labels;

  std::size_t run_of(char32_t symbol) const { return std::ranges::upper_bound(starts, symbol) - starts.begin() - 1; }

  template <class Visit>
  void for_each_label(const SymbolSet& set, const Visit& visit) {
    for (const SymbolSet::Run& run : set.runs()) {
      for (std::size_t k = run_of(run.begin); starts[k] < run.end; ++k) visit(labels[k]);
    }
  }
};

Partition refined_by(const std::vector<SymbolSet>& sets) {
  Partition partition;
  for (const SymbolSet& set : sets) {
    for (const SymbolSet::Run& run : set.runs()) partition.starts.insert(partition.starts.end(), {run.begin, run.end});
  }
  std::ranges::sort(partition.starts);
  partition.starts.erase(std::ranges::unique(partition.starts).begin(), partition.starts.end());
  if (sets.size() * partition.starts.size() > most_memberships) {
    throw ArgumentError("the patterns tell too many characters apart; search for fewer at once");
  }
  partition.labels.resize(partition.starts.size() - 1);
  std::uint32_t unused = 1;
  for (const SymbolSet& set : sets) {
    std::unordered_map<std::uint32_t, std::uint32_t> split;
    partition.for_each_label(set,
                             [&](std::uint32_t& label) { label = split.try_emplace(label, unused++).first->second; });
  }
  return partition;
}

}  // namespace

Alphabet::Alphabet(const SyntaxTree& tree) : sides{Edge, NonWord} {
  Partition partition = refined_by(joined(tree.sets, {tree.word_characters}));
  std::unordered_map<std::uint32_t, std::uint32_t> classes;
  for (std::size_t k = 0; k < partition.labels.size(); ++k) {
    const auto [place, is_new] = classes.try_emplace(partition.labels[k], size());
    if (is_new) sides.push_back(tree.word_characters.contains(partition.starts[k]) ? WordCharacter : NonWord);
    partition.labels[k] = place->second;
  }
  set_words = static_cast<std::uint32_t>(ceil_div(size(), 32));
  for (const SymbolSet& set : tree.sets) {
    const std::size_t first = members.size();
    members.resize(first + set_words);
    partition.for_each_label(set, [&](std::uint32_t label) { members[first + label / 32] |= 1U << (label % 32); });
  }
  const auto class_of = [&](char32_t symbol) { return partition.labels[partition.run_of(symbol)]; };
  for (char32_t byte = 0; byte < 128; ++byte) table.push_back(byte == '\n' ? +LineEnd : class_of(byte));
  for (char32_t byte = 128; byte < 256; ++byte)
    table.push_back(tree.is_utf8 ? +Multibyte : class_of(stray_byte + byte));
  for (char32_t code = 0; code < direct_count; ++code) table.push_back(class_of(code));
  for (std::size_t k = 0; k < partition.labels.size(); ++k)
    table.insert(table.end(), {partition.starts[k], partition.labels[k]});
}

std::vector<std::uint32_t> Alphabet::classes_of(std::string_view text) const {
  std::vector<std::uint32_t> classes;
  classes.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<std::uint8_t>(text[at]);
    classes.push_back(table[byte]);
    if (classes.back() != Multibyte) continue;
    const auto [symbol, length] =
        unicode::first_character(text.substr(at)).value_or(unicode::Character{stray_byte + byte, 1});
    std::size_t low = 0;
    for (std::size_t high = (table.size() - runs) / 2; low + 1 < high;) {
      const std::size_t middle = (low + high) / 2;
      (table[runs + 2 * middle] <= symbol ? low : high) = middle;
    }
    classes.back() = table[runs + 2 * low + 1];
    at += length - 1;
  }
  return classes;
}

}  // namespace treadle::bytes::lines
