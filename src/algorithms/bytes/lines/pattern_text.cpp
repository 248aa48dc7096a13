#include "algorithms/bytes/lines/pattern_text.hpp"

#include "algorithms/bytes/search/syntax/expression.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes::lines {

bool PatternText::take(std::string_view piece) {
  if (!rest_.starts_with(piece)) return false;
  rest_.remove_prefix(piece.size());
  return true;
}

char32_t PatternText::take_symbol() {
  if (rest_.empty()) refuse("it ends too soon");
  const auto first = unicode::first_character(options_.is_utf8 ? rest_ : rest_.substr(0, 1));
  const char32_t symbol = first ? first->code : stray_byte + static_cast<std::uint8_t>(rest_[0]);
  rest_.remove_prefix(first ? first->length : 1);
  return symbol;
}

void PatternText::refuse(std::string_view cause) const {
  throw ArgumentError(concat("the pattern '", pattern_excerpt(pattern_), "' is refused: ", cause));
}

SymbolSet PatternText::named_class(const std::string& name) {
  const auto [place, is_new] = classes_.try_emplace(name);
  if (is_new) place->second = SymbolSet::named(name, options_.is_utf8);
  if (place->second.runs().empty()) refuse(concat("there is no class [:", pattern_excerpt(name), ":]"));
  return place->second;
}

SymbolSet PatternText::cased(const SymbolSet& set) const {
  return options_.ignore_case ? set.in_any_case(options_.is_utf8) : set;
}

std::string_view PatternText::take_name(char mark) {
  const std::string end = {mark, ']'};
  const std::size_t length = rest_.find(end, 1);
  if (length == std::string_view::npos) refuse(concat("a closing ", end, " is missing"));
  const std::string_view name = rest_.substr(0, length);
  rest_.remove_prefix(length + 2);
  return name;
}

char32_t PatternText::take_range_end() {
  if (rest_.empty()) refuse("a closing ] is missing");
  if (rest_.starts_with("[:")) refuse("a range ends in a class");
  for (const char mark : {'.', '='}) {
    if (!take(std::string{'[', mark})) continue;
    const char32_t symbol = take_symbol();
    if (!take(std::string{mark, ']'})) refuse("a collating element is one character, as in [[.-.]]");
    return symbol;
  }
  return take_symbol();
}

SymbolSet PatternText::take_bracket_expression() {
  const bool negated = take("^");
  if (const std::string_view inside = rest_.substr(0, rest_.find(']'));
      inside.size() > 2 && inside.starts_with(':') && inside.ends_with(':') &&
      inside.find_first_of("[-") == std::string_view::npos && inside.find_first_not_of(':') != std::string_view::npos) {
    refuse("a class stands inside another pair of brackets, as in [[:space:]]");
  }
  std::vector<SymbolSet::Run> runs;
  const auto starts_range = [&] { return rest_.starts_with('-') && !rest_.starts_with("-]"); };
  do {
    if (take("[:")) {
      const std::string name(take_name(':'));
      const bool is_any_letter = options_.ignore_case && (name == "upper" || name == "lower");
      runs = joined(std::move(runs), named_class(is_any_letter ? "alpha" : name).runs());
    } else {
      const char32_t first = take_range_end();
      const char32_t last = starts_range() && take("-") ? take_range_end() : first;
      if (last < first) refuse("a range runs backwards");
      runs.push_back({first, last + 1});
    }
    if (starts_range()) refuse("a range starts with a class or another range");
  } while (!take("]"));
  const SymbolSet set = cased(SymbolSet(std::move(runs)));
  return negated ? set.complement(options_.is_utf8) : set;
}

}  // namespace treadle::bytes::lines
