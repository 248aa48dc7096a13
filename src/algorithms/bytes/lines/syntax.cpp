// Where POSIX leaves a pattern undefined, this reads it as GNU grep does.
#include "algorithms/bytes/lines/syntax.hpp"

#include <charconv>
#include <unordered_map>

#include "algorithms/bytes/lines/pattern_text.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"

namespace treadle::bytes::lines {
namespace {

Term assertion(bool (*holds)(unsigned before, unsigned after)) {
  Term term = {.kind = Term::Kind::Assertion};
  for (unsigned k = 0; k < SideCount * SideCount; ++k) {
    if (holds(k / SideCount, k % SideCount)) term.value |= context_bit(k / SideCount, k % SideCount);
  }
  return term;
}

Term line_start() {
  return assertion([](unsigned before, unsigned) { return before == Edge; });
}

Term line_end() {
  return assertion([](unsigned, unsigned after) { return after == Edge; });
}

class PosixParser {
 public:
  explicit PosixParser(const LineOptions& options) : options_(options), text_(options) {}

  SyntaxTree parse(const std::vector<std::string>& patterns) {
    Term any = {.kind = Kind::Choice};
    for (const std::string& pattern : patterns) {
      text_.start(pattern);
      size_ += pattern.size() + 1;
      if (size_ > most_terms) text_.refuse(concat("the patterns pass ", most_terms, " bytes"));
      if (options_.syntax == LineSyntax::Fixed) {
        any.parts.push_back(fixed_string());
      } else {
        add_alternatives(any);
      }
    }
    tree_.root = bounded(std::move(any));
    tree_.is_utf8 = options_.is_utf8;
    if (tests_words_) tree_.word_characters = word_characters();
    return std::move(tree_);
  }

 private:
  using Kind = Term::Kind;
  static constexpr unsigned most_depth = 250;
  static constexpr std::uint32_t most_count = 32767;

  struct Bounds {
    std::uint32_t least;
    std::uint32_t most;
  };

  Term bounded(Term any) {
    if (!options_.whole_lines && !options_.whole_words) return any;
    Term whole = {.parts = {line_start(), {}, line_end()}};
    whole.parts[1] = std::move(any);
    if (options_.whole_lines) return whole;
    tests_words_ = true;
    whole.parts[0] = assertion([](unsigned before, unsigned) { return before != WordCharacter; });
    whole.parts[2] = assertion([](unsigned, unsigned after) { return after != WordCharacter; });
    return whole;
  }

  bool is_basic() const { return options_.syntax == LineSyntax::Basic; }
  /// An operator that has a backslash in the basic syntax.
  std::string spelled(char c) const { return is_basic() ? std::string{'\\', c} : std::string{c}; }

  SymbolSet word_characters() { return text_.named_class("alnum") | SymbolSet::of('_'); }

  Term one_of(const SymbolSet& set) {
    const auto [place, is_new] = set_numbers_.try_emplace(set, tree_.sets.size());
    if (is_new) tree_.sets.push_back(set);
    return {Kind::Symbol, place->second};
  }

  Term literal() {
    const auto [place, is_new] = literal_sets_.try_emplace(text_.take_symbol());
    if (is_new) place->second = one_of(text_.cased(SymbolSet::of(place->first))).value;
    return {Kind::Symbol, place->second};
  }

  Term fixed_string() {
    Term sequence;
    sequence.parts.reserve(text_.rest().size());
    while (!text_.rest().empty()) sequence.parts.push_back(literal());
    return sequence;
  }

  void add_alternatives(Term& choice) {
    do {
      choice.parts.push_back(sequence());
    } while (text_.take(spelled('|')));
  }

  bool ends_sequence() const {
    const std::string_view rest = text_.rest();
    return rest.empty() || rest.starts_with(spelled('|')) || (depth_ != 0 && rest.starts_with(spelled(')')));
  }

  Term sequence() {
    Term list;
    bool has_operand = false;
    for (unsigned repeats = 0; !ends_sequence();) {
      // With nothing to repeat, a basic operator stands for itself.
      const std::optional<Bounds> bounds = has_operand || !is_basic() ? take_bounds() : std::nullopt;
      if (!bounds) {
        list.parts.push_back(atom(list.parts.empty()));
        has_operand |= list.parts.back().kind != Kind::Assertion;
        repeats = 0;
      } else if (list.parts.empty()) {
        warn("a repeat at the start of an expression is ignored");
      } else {
        if (++repeats > 8) text_.refuse("over 8 repeats follow one another");
        Term repeat = {.kind = Kind::Repeat, .least = bounds->least, .most = bounds->most};
        repeat.parts.push_back(std::move(list.parts.back()));
        list.parts.back() = std::move(repeat);
      }
    }
    return list;
  }

  std::optional<std::uint32_t> take_count() {
    const std::string_view rest = text_.rest();
    std::uint32_t count = most_count + 1;
    const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), count).ptr;
    if (end == rest.data()) return std::nullopt;
    text_.go_back_to(rest.substr(end - rest.data()));
    return count;
  }

  std::optional<Bounds> take_bounds() {
    if (text_.take("*")) return Bounds{0, Term::unbounded};
    if (text_.take(spelled('+'))) return Bounds{1, Term::unbounded};
    if (text_.take(spelled('?'))) return Bounds{0, 1};
    const std::string_view start = text_.rest();
    if (!text_.take(spelled('{'))) return std::nullopt;
    const std::optional<std::uint32_t> least = take_count();
    const bool has_comma = text_.take(",");
    const std::optional<std::uint32_t> most = has_comma ? take_count() : least;
    const bool is_closed = text_.take(spelled('}'));
    if (!is_closed && !is_basic()) {
      text_.go_back_to(start);
      return std::nullopt;
    }
    if (!is_closed || (!least && !has_comma)) text_.refuse("a repeat's braces do not hold one or two counts");
    if (std::max(least, most) > most_count) text_.refuse(concat("a repeat's count is above ", most_count));
    if (most && most < least) text_.refuse("a repeat's counts are out of order");
    return Bounds{least.value_or(0), most.value_or(Term::unbounded)};
  }

  Term atom(bool is_first) {
    if (text_.take(spelled('('))) return group();
    if (text_.take(".")) return one_of(SymbolSet().complement(options_.is_utf8));
    if (text_.take("[")) return one_of(text_.take_bracket_expression());
    if ((is_first || !is_basic()) && text_.take("^")) return line_start();
    const std::string_view start = text_.rest();
    if (text_.take("$") && (!is_basic() || ends_sequence())) return line_end();
    text_.go_back_to(start);
    return text_.take("\\") ? escape() : literal();
  }

  Term group() {
    if (++depth_ > most_depth) text_.refuse(concat("groups are nested more than ", most_depth, " deep"));
    if (!is_basic() && text_.rest().starts_with('?')) text_.refuse("Perl's (?...) groups are not supported");
    Term choice = {.kind = Kind::Choice};
    add_alternatives(choice);
    if (!text_.take(spelled(')'))) text_.refuse(concat("a closing ", spelled(')'), " is missing"));
    --depth_;
    return choice;
  }

  std::optional<Term> word_assertion() {
    constexpr unsigned word = WordCharacter;
    if (text_.take("<")) return assertion([](unsigned a, unsigned b) { return a != word && b == word; });
    if (text_.take(">")) return assertion([](unsigned a, unsigned b) { return a == word && b != word; });
    if (text_.take("b")) return assertion([](unsigned a, unsigned b) { return (a == word) != (b == word); });
    if (text_.take("B")) return assertion([](unsigned a, unsigned b) { return (a == word) == (b == word); });
    return std::nullopt;
  }

  Term escape() {
    if (text_.rest().empty()) text_.refuse("it ends in a backslash");
    if (std::optional<Term> term = word_assertion()) {
      tests_words_ = true;
      return std::move(*term);
    }
    if (text_.take("`")) return line_start();
    if (text_.take("'")) return line_end();
    if (text_.take("w")) return one_of(word_characters());
    if (text_.take("W")) return one_of(word_characters().complement(options_.is_utf8));
    if (text_.take("s")) return one_of(text_.named_class("space"));
    if (text_.take("S")) return one_of(text_.named_class("space").complement(options_.is_utf8));
    const char c = text_.rest()[0];
    if (c >= '1' && c <= '9') text_.refuse("back references are not supported");
    if (c == ')' && is_basic()) text_.refuse("a \\) closes no group");
    if ((c | 32) >= 'a' && (c | 32) <= 'z') warn(concat("\\", std::string{c}, " matches the letter ", std::string{c}));
    return literal();
  }

  void warn(const std::string& text) { find_or_append(tree_.warnings, text); }

  LineOptions options_;
  PatternText text_;
  SyntaxTree tree_;
  std::map<SymbolSet, std::uint32_t> set_numbers_;
  std::unordered_map<char32_t, std::uint32_t> literal_sets_;
  std::size_t size_ = 0;
  unsigned depth_ = 0;
  bool tests_words_ = false;
};

}  // namespace

SyntaxTree parse_line_patterns(const std::vector<std::string>& patterns, const LineOptions& options) {
  return PosixParser(options).parse(patterns);
}

}  // namespace treadle::bytes::lines
