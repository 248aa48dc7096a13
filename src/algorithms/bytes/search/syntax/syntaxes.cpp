// All but regular expressions.
#include <algorithm>
#include <charconv>

#include "algorithms/bytes/search/syntax/expression.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

constexpr std::array<std::string_view, 4> syntax_names = {"literal", "hex", "glob", "regex"};

ByteSet cased(const Pattern& pattern, const ByteSet& set) { return pattern.ignore_case ? set.in_either_case() : set; }

Expression parse_literal(const Pattern& pattern) {
  Expression sequence;
  sequence.parts.reserve(pattern.text.size());
  for (std::string_view rest = pattern.text; !rest.empty();) {
    const bool folds = pattern.ignore_case && pattern.is_interactive && starts_wide_character(rest);
    const auto first = static_cast<std::uint8_t>(rest[0]);
    const std::size_t length = folds ? std::countl_one(first) : 1;
    sequence.parts.push_back(folds ? in_any_case(rest.substr(0, length))
                                   : Expression::one_of(cased(pattern, ByteSet::of(first))));
    rest.remove_prefix(length);
  }
  return sequence;
}

Expression parse_hex(const Pattern& pattern) {
  const std::string& text = pattern.text;
  const auto values_at = [&](std::size_t at) {
    if (at < text.size() && text[at] == '?') return ByteSet::range(0, 15);
    const std::optional<unsigned> digit = at < text.size() ? hex_digit(text[at]) : std::nullopt;
    if (!digit) throw ArgumentError(concat("a byte is two hexadecimal digits or '?', and offset ", at, " has neither"));
    return ByteSet::of(*digit);
  };
  Expression sequence;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t", at)) != std::string::npos; at += 2) {
    const ByteSet highs = values_at(at);
    const ByteSet lows = values_at(at + 1);
    ByteSet set;
    highs.for_each([&](unsigned high) { lows.for_each([&](unsigned low) { set |= ByteSet::of(16 * high + low); }); });
    sequence.parts.push_back(Expression::one_of(cased(pattern, set)));
  }
  return sequence;
}

/// Takes a class from the front of `rest`, which follows a '['. If none is closed there, that '[' stands for itself.
std::optional<ByteSet> take_glob_class(const Pattern& pattern, std::string_view& rest) {
  const bool negated = rest.starts_with('!') || rest.starts_with('^');
  const std::size_t first = negated ? 1 : 0;
  ByteSet set;
  bool is_wide = false;
  for (std::size_t at = first; at < rest.size();) {
    if (rest[at] == ']' && at != first) {
      if (is_wide) throw ArgumentError("a class holds single bytes, and this one has a character of several");
      rest.remove_prefix(at + 1);
      return negated ? ~cased(pattern, set) : cased(pattern, set);
    }
    if (const std::size_t end = rest.find(":]", at + 2);
        rest.substr(at).starts_with("[:") && end != std::string_view::npos) {
      const std::optional<ByteSet> named = named_class(rest.substr(at + 2, end - at - 2));
      if (!named) throw ArgumentError("it has a POSIX class of an unknown name");
      set |= *named;
      at = end + 2;
      continue;
    }
    const std::size_t last = at + 2 < rest.size() && rest[at + 1] == '-' && rest[at + 2] != ']' ? at + 2 : at;
    is_wide = is_wide || starts_wide_character(rest.substr(last));
    set |= ByteSet::range(static_cast<std::uint8_t>(rest[at]), static_cast<std::uint8_t>(rest[last]));
    at = last + 1;
  }
  return std::nullopt;
}

Expression parse_glob(const Pattern& pattern) {
  const ByteSet line_ends = ByteSet::ranges("\r\r\n\n");
  Expression sequence;
  std::vector<Expression>& parts = sequence.parts;
  parts.push_back(Expression::not_after(~line_ends));
  for (std::string_view rest = pattern.text; !rest.empty();) {
    char c = rest.front();
    rest.remove_prefix(1);
    if (c == '*') {
      if (parts.back().kind == Expression::Kind::Repeat) continue;
      parts.push_back(Expression::repeat(Expression::one_of(~line_ends), 0, Expression::unbounded));
    } else if (c == '?') {
      parts.push_back(Expression::one_of(~line_ends));
    } else if (const auto set = c == '[' ? take_glob_class(pattern, rest) : std::nullopt) {
      parts.push_back(Expression::one_of(~(~*set | line_ends)));
    } else if (const std::string_view own(rest.data() - 1, rest.size() + 1);
               pattern.ignore_case && pattern.is_interactive && starts_wide_character(own)) {
      const int length = std::countl_one(static_cast<std::uint8_t>(c));
      parts.push_back(in_any_case(own.substr(0, length)));
      rest = own.substr(length);
    } else {
      if (c == '\\' && !rest.empty()) {
        c = rest.front();
        rest.remove_prefix(1);
      }
      parts.push_back(Expression::one_of(cased(pattern, ByteSet::of(static_cast<std::uint8_t>(c)))));
    }
  }
  // No hit is empty, so a star alone needs a byte.
  if (parts.size() == 2 && parts[1].kind == Expression::Kind::Repeat) parts[1].least = 1;
  parts.push_back(Expression::not_before(~line_ends));
  return sequence;
}

}  // namespace

Syntax syntax_named(std::string_view name) {
  for (std::size_t k = 0; k < syntax_names.size(); ++k) {
    if (syntax_names[k] == name) return static_cast<Syntax>(k);
  }
  throw ArgumentError(concat(R"(search: the syntax is "literal", "hex", "glob" or "regex", not ")", name, "\""));
}

std::string_view name_of(Syntax syntax) { return syntax_names.at(static_cast<std::size_t>(syntax)); }

Expression parse_pattern(const Pattern& pattern) {
  constexpr std::array parsers = {parse_literal, parse_hex, parse_glob, parse_regex};
  return parsers.at(static_cast<std::size_t>(pattern.syntax))(pattern);
}

Expression in_any_case(std::string_view character) {
  const std::optional<unicode::Character> decoded = unicode::first_character(character);
  Expression choice = {.kind = Expression::Kind::Choice, .parts = {parse_literal({std::string(character)})}};
  for (const std::u32string& group : unicode::case_groups()) {
    if (!decoded || group.find(decoded->code) == std::u32string::npos) continue;
    choice.parts = map_list(group, [](char32_t code) { return parse_literal({unicode::encoded(code)}); });
  }
  return choice.parts.size() == 1 ? choice.parts[0] : choice;
}

std::optional<unsigned> hex_digit(char c) {
  unsigned value = 0;
  if (std::from_chars(&c, &c + 1, value, 16).ec != std::errc()) return std::nullopt;
  return value;
}

std::optional<ByteSet> named_class(std::string_view name) {
  using namespace std::string_view_literals;
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 14> classes = {{
      {"alnum", "09AZaz"},
      {"alpha", "AZaz"},
      {"ascii", "\0\x7f"sv},
      {"blank", "  \t\t"},
      {"cntrl", "\0\x1f\x7f\x7f"sv},
      {"digit", "09"},
      {"graph", "!~"},
      {"lower", "az"},
      {"print", " ~"},
      {"punct", "!/:@[`{~"},
      {"space", "\t\r  "},
      {"upper", "AZ"},
      {"word", "09AZ__az"},
      {"xdigit", "09AFaf"},
  }};
  for (const auto& [known, ends] : classes) {
    if (known == name) return ByteSet::ranges(ends);
  }
  return std::nullopt;
}

bool starts_wide_character(std::string_view text) {
  if (text.empty()) return false;
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[0])));
  if (length < 2 || length > 4 || length > text.size()) return false;
  return std::ranges::all_of(text.substr(1, length - 1), [](char c) { return (c & 0xc0) == 0x80; });
}

}  // namespace treadle::bytes
