#include <algorithm>

#include "algorithms/bytes/search/syntax/regex_reader.hpp"
#include "base/text.hpp"

namespace treadle::bytes {
namespace {

class RegexParser {
 public:
  explicit RegexParser(const Pattern& pattern)
      : text_(pattern.text),
        modes_{.ignore_case = pattern.ignore_case, .multiline = pattern.multiline},
        cr_ends_lines_(pattern.multiline),
        is_interactive_(pattern.is_interactive) {}

  Expression whole() {
    Expression expression = choice();
    if (!text_.at_end()) text_.refuse("a ) closes no group");
    return expression;
  }

 private:
  using Kind = Expression::Kind;
  static constexpr unsigned most_depth = 100;

  struct Modes {
    bool ignore_case = false;
    bool multiline = false;
    bool dot_takes_lf = false;
    bool skips_blanks = false;
  };
  struct Bounds {
    std::uint32_t least;
    std::uint32_t most;
  };

  Expression choice() {
    Expression options = {.kind = Kind::Choice};
    do {
      options.parts.push_back(sequence());
    } while (text_.take("|"));
    return options.parts.size() == 1 ? std::move(options.parts[0]) : std::move(options);
  }

  Expression sequence() {
    Expression list;
    while (skip_comments(), !text_.at_end() && !text_.rest().starts_with('|') && !text_.rest().starts_with(')')) {
      if (take_bounds()) text_.refuse("a repeat follows nothing that it could repeat");
      const std::size_t before = list.parts.size();
      const bool is_wide = starts_wide_character(text_.rest());
      append_atom(list.parts);
      if (list.parts.size() == before) continue;
      skip_comments();
      const std::optional<Bounds> bounds = take_bounds();
      if (!bounds) continue;
      if (is_wide) text_.refuse("a repeat takes one byte, so put a character of several in a group");
      if (text_.take("+")) text_.refuse("possessive repeats are not supported");
      // Every end is reported, so a lazy repeat finds what a greedy one does.
      if (text_.take("?") && is_interactive_ && bounds->least != bounds->most) {
        text_.refuse("a lazy repeat would match as a greedy one does; exclude what ends it, as in <[^>]*>");
      }
      list.parts.back() = Expression::repeat(std::move(list.parts.back()), bounds->least, bounds->most);
    }
    return list;
  }

  void skip_comments() {
    while (true) {
      if (text_.take("(?#")) {
        text_.take_through(")");
      } else if (modes_.skips_blanks && text_.take("#")) {
        while (!text_.at_end() && text_.take_byte() != '\n') {
        }
      } else if (modes_.skips_blanks && text_.rest().substr(0, 1).find_first_of(" \t\n\v\f\r") == 0) {
        text_.take_byte();
      } else {
        return;
      }
    }
  }

  std::optional<Bounds> take_bounds() {
    if (text_.take("*")) return Bounds{0, Expression::unbounded};
    if (text_.take("+")) return Bounds{1, Expression::unbounded};
    if (text_.take("?")) return Bounds{0, 1};
    // A brace that starts no count stands for itself.
    RegexReader ahead = text_;
    if (!ahead.take("{")) return std::nullopt;
    const std::optional<std::uint32_t> least = ahead.take_number(10, 20);
    const std::optional<std::uint32_t> most = ahead.take(",") ? ahead.take_number(10, 20) : least;
    if (!ahead.take("}") || (!least && !most)) return std::nullopt;
    if (!least) ahead.refuse("dialects differ on {,n}; write {0,n}");
    if (most && *most < *least) ahead.refuse("a repeat's counts are out of order");
    text_ = ahead;
    return Bounds{*least, most.value_or(Expression::unbounded)};
  }

  Expression byte_of(const ByteSet& set) const {
    return Expression::one_of(modes_.ignore_case ? set.in_either_case() : set);
  }

  void append_atom(std::vector<Expression>& parts) {
    if (text_.take("\\Q")) {
      while (!text_.at_end() && !text_.take("\\E")) parts.push_back(byte_of(ByteSet::of(text_.take_byte())));
    } else if (starts_wide_character(text_.rest())) {
      const int length = std::countl_one(static_cast<std::uint8_t>(text_.rest()[0]));
      const std::string_view character = text_.rest().substr(0, length);
      if (modes_.ignore_case && is_interactive_ && text_.take(character))
        return parts.push_back(in_any_case(character));
      for (int k = 0; k < length; ++k) parts.push_back(byte_of(ByteSet::of(text_.take_byte())));
    } else if (std::optional<Expression> atom = text_.take("(") ? group() : single()) {
      parts.push_back(std::move(*atom));
    }
  }

  /// A line's start or end, which is never between a CR and its LF.
  Expression line_edge(const Expression& test) const {
    if (!cr_ends_lines_) return test;
    const Expression outside_pair = {
        .kind = Kind::Choice,
        .parts = {Expression::not_after(ByteSet::of('\r')), Expression::not_before(ByteSet::of('\n'))}};
    return {.parts = {test, outside_pair}};
  }

  Expression single() {
    const ByteSet in_line = ~ByteSet::ranges(cr_ends_lines_ ? "\n\n\r\r" : "\n\n");
    const ByteSet word = ByteSet::ranges("09AZ__az");
    Expression last_line_end = {.kind = Kind::AtLastLineEnd};
    if (text_.take(".")) return Expression::one_of(modes_.dot_takes_lf ? ByteSet::all() : in_line);
    if (text_.take("[")) return Expression::one_of(text_.take_class(modes_.ignore_case));
    if (text_.take("^")) return line_edge(Expression::not_after(modes_.multiline ? in_line : ByteSet::all()));
    if (text_.take("$")) return modes_.multiline ? line_edge(Expression::not_before(in_line)) : last_line_end;
    if (text_.take("\\A")) return Expression::not_after(ByteSet::all());
    if (text_.take("\\z")) return Expression::not_before(ByteSet::all());
    if (text_.take("\\Z")) return last_line_end;
    if (text_.take("\\b")) return {.kind = Kind::Boundary, .set = word};
    if (text_.take("\\B")) return {.kind = Kind::Boundary, .set = word, .negated = true};
    if (text_.take("\\<") || text_.take("\\>")) {
      text_.refuse(R"(dialects differ on \< and \>; write \b for the edge of a word, or < and > for themselves)");
    }
    return byte_of(text_.take("\\") ? text_.take_escape(groups_) : ByteSet::of(text_.take_byte()));
  }

  /// After an opening parenthesis. One that only sets modes gives nothing.
  std::optional<Expression> group() {
    if (text_.take("?=")) return look(Kind::Before, false);
    if (text_.take("?!")) return look(Kind::Before, true);
    if (text_.take("?<=")) return look(Kind::After, false);
    if (text_.take("?<!")) return look(Kind::After, true);
    if (text_.take("*")) text_.refuse("verbs such as (*UTF8) are not supported");
    const Modes outer = modes_;
    if (text_.take("?P<") || text_.take("?<")) {
      take_name(">");
    } else if (text_.take("?'")) {
      take_name("'");
    } else if (text_.take("?") && take_modes() == ')') {
      return std::nullopt;
    }
    ++groups_;
    return rest_of_group(outer);
  }

  void take_name(std::string_view end) {
    const std::string_view name = text_.take_through(end);
    const auto is_word = [](char c) { return ByteSet::ranges("09AZ__az").contains(static_cast<std::uint8_t>(c)); };
    if (name.empty() || !std::ranges::all_of(name, is_word)) text_.refuse("a group's name is not a word");
  }

  Expression rest_of_group(const Modes& outer) {
    if (++depth_ > most_depth) text_.refuse(concat("groups are nested more than ", most_depth, " deep"));
    Expression inner = choice();
    if (!text_.take(")")) text_.refuse("a closing ) is missing");
    --depth_;
    modes_ = outer;
    return inner;
  }

  /// Gives the ':' or ')' that ends them.
  std::uint8_t take_modes() {
    for (bool on = true;;) {
      switch (const std::uint8_t c = text_.take_byte()) {
        case ':':
        case ')': return c;
        case '-': on = false; break;
        case 'i': modes_.ignore_case = on; break;
        case 'm': modes_.multiline = on; break;
        case 's': modes_.dot_takes_lf = on; break;
        case 'x': modes_.skips_blanks = on; break;
        case '>': text_.refuse("atomic groups are not supported");
        case '(': text_.refuse("conditions are not supported");
        default: text_.refuse("this kind of group is not supported; the modes are i, m, s and x");
      }
    }
  }

  Expression look(Kind kind, bool negated) {
    const Expression inner = rest_of_group(Modes(modes_));
    if (inner.kind != Kind::Sequence || inner.parts.size() != 1 || inner.parts[0].kind != Kind::OneOf) {
      text_.refuse("looking ahead or behind is supported for one byte or class only");
    }
    return {.kind = kind, .set = inner.parts[0].set, .negated = negated};
  }

  RegexReader text_;
  Modes modes_;
  bool cr_ends_lines_;
  bool is_interactive_;
  unsigned depth_ = 0;
  unsigned groups_ = 0;  ///< So far, of any kind.
};

}  // namespace

Expression parse_regex(const Pattern& pattern) { return RegexParser(pattern).whole(); }

std::uint32_t random_bytes_of(const Pattern& pattern) {
  RegexReader text(pattern.text);
  if (pattern.syntax != Syntax::Regex || !text.take("(?#random=")) return 0;
  const std::uint32_t count = text.take_number(10, 5).value_or(0);
  if (count < 16 || count > 64 || !text.take(")")) text.refuse("(?#random=n) takes a number from 16 to 64");
  return count;
}

}  // namespace treadle::bytes
