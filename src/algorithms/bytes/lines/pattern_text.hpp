#pragma once

#include <map>

#include "algorithms/bytes/lines/symbols.hpp"
#include "treadle/algorithms/bytes/lines.hpp"

namespace treadle::bytes::lines {

/// Reads the parts of POSIX patterns that stand for one character.
class PatternText {
 public:
  explicit PatternText(const LineOptions& options) : options_(options) {}

  void start(std::string_view pattern) { rest_ = pattern_ = pattern; }
  std::string_view rest() const { return rest_; }
  void go_back_to(std::string_view rest) { rest_ = rest; }

  /// Takes `piece` if it comes next.
  bool take(std::string_view piece);
  char32_t take_symbol();
  /// After the opening bracket.
  SymbolSet take_bracket_expression();

  SymbolSet named_class(const std::string& name);
  SymbolSet cased(const SymbolSet& set) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  /// After the opening bracket and `mark`, as in [:alpha:].
  std::string_view take_name(char mark);
  char32_t take_range_end();

  LineOptions options_;
  std::string_view pattern_;
  std::string_view rest_;
  std::map<std::string, SymbolSet> classes_;
};

}  // namespace treadle::bytes::lines
