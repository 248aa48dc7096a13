#pragma once

#include "algorithms/bytes/search/syntax/expression.hpp"

namespace treadle::bytes {

/// The text of a regular expression, and the parts of it that stand for one byte: escapes and classes.
class RegexReader {
 public:
  explicit RegexReader(std::string_view text) : text_(text) {}

  std::string_view rest() const { return text_.substr(at_); }
  bool at_end() const { return at_ == text_.size(); }
  /// Takes `piece` if it comes next.
  bool take(std::string_view piece);
  std::uint8_t take_byte();
  /// Takes all up to `end`, and that too.
  std::string_view take_through(std::string_view end);
  /// At most `most` digits.
  std::optional<std::uint32_t> take_number(int base, std::size_t most);

  /// After a backslash that follows so many groups.
  ByteSet take_escape(unsigned groups);
  /// After an opening bracket.
  ByteSet take_class(bool ignore_case);

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::optional<ByteSet> take_shorthand();
  std::uint8_t take_escaped_byte();
  std::optional<ByteSet> take_class_of_several(bool ignore_case);
  std::uint8_t take_class_byte();
  void take_quote_marks();
  /// take(), except between those.
  bool take_operator(std::string_view piece);

  std::string_view text_;
  std::size_t at_ = 0;
  bool is_quoting_ = false;  ///< Between \Q and \E, in a class.
};

}  // namespace treadle::bytes
