#include "algorithms/bytes/search/compiled.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

/// It holds the longest string in hexadecimal, and bounds the time that parsing takes.
constexpr std::size_t most_text = 4 * Patterns::most_bytes;

void compile_pattern(Patterns::Compiled& set, std::uint32_t number) {
  const Pattern& pattern = set.list[number];
  const auto too_long = [] { return ArgumentError(concat("it is longer than ", Patterns::most_bytes, " bytes")); };
  if (pattern.text.size() > most_text) throw too_long();
  const Expression expression = parse_pattern(pattern);
  const std::uint32_t random_bytes = random_bytes_of(pattern);
  if (std::optional<std::vector<MaskedByte>> bytes = as_fixed_string(expression); bytes && random_bytes == 0) {
    if (bytes->size() > Patterns::most_bytes) throw too_long();
    set.longest_string = std::max(set.longest_string, static_cast<std::uint32_t>(bytes->size()));
    set.strings.push_back({number, std::move(*bytes)});
    return;
  }
  if (set.automata.size() == Patterns::most_automata) {
    throw ArgumentError(
        concat("a set holds at most ", Patterns::most_automata, " patterns that are not fixed strings"));
  }
  Automaton automaton = automaton_of(expression);
  if (automaton.shortest < random_bytes) throw ArgumentError("a match may be shorter than its (?#random=n)");
  set.positions += automaton.classes.size();
  if (set.positions > Patterns::most_positions_in_all) {
    throw ArgumentError(concat("a set's expressions have at most ", Patterns::most_positions_in_all,
                               " bytes and classes in all, with counted repeats written out"));
  }
  set.lengths_vary = set.lengths_vary || automaton.shortest != automaton.longest;
  const bool takes_blanks =
      std::ranges::any_of(automaton.classes, [](const ByteSet& one) { return one.contains(' '); });
  Factor factor = necessary_factor(expression, automaton.longest == Expression::unbounded && takes_blanks);
  set.automata.push_back({number, std::move(automaton), std::move(factor), random_bytes});
}

}  // namespace

std::string pattern_excerpt(std::string_view text) {
  constexpr std::size_t most = 60;
  std::string shown;
  for (const char c : text.substr(0, most)) {
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : "\\x" + hexadecimal(static_cast<std::uint8_t>(c), 2);
  }
  return text.size() > most ? shown + "..." : shown;
}

Patterns::Patterns(std::vector<Pattern> patterns) : compiled_(std::make_shared<Compiled>()) {
  if (patterns.size() > most_patterns) {
    throw ArgumentError(concat("search: takes at most ", most_patterns, " patterns, not ", patterns.size()));
  }
  compiled_->list = std::move(patterns);
  for (std::uint32_t number = 0; number < list().size(); ++number) {
    try {
      compile_pattern(*compiled_, number);
    } catch (const ArgumentError& error) {
      const Pattern& pattern = list()[number];
      const std::string name =
          pattern.name.empty() || pattern.name == pattern.text ? "" : pattern_excerpt(pattern.name) + ": ";
      throw ArgumentError(concat("search: pattern ", number, " (", name, pattern_excerpt(pattern.text),
                                 ") is refused: ", error.what()));
    }
  }
}

const std::vector<Pattern>& Patterns::list() const { return compiled_->list; }

const SearchTables& Patterns::Compiled::tables_for(const Device& device, std::uint32_t piece) {
  const std::scoped_lock lock(mutex);
  for (const SearchTables& made : tables) {
    if (made.device == device && made.piece == piece) return made;
  }
  // The caller's stream may be recording a plan, which takes no upload.
  Stream stream(device);
  SearchTables made = {device, piece};
  if (!strings.empty()) made.literals = literal_table(stream, strings);
  made.groups = groups_of(stream, automata, piece);
  return tables.emplace_back(std::move(made));
}

}  // namespace treadle::bytes
