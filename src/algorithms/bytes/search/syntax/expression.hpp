// What every syntax is parsed into. The parsers, and what compiles their results, throw ArgumentError with a cause;
// Patterns adds the pattern's name.
#pragma once

#include <optional>

#include "algorithms/bytes/search/syntax/byte_set.hpp"
#include "treadle/algorithms/bytes/patterns.hpp"

namespace treadle::bytes {

struct Expression {
  enum class Kind : std::uint8_t {
    Sequence,
    Choice,
    Repeat,  ///< Of its one part.
    OneOf,
    // The rest match no byte, but test the ones on each side. A message's edge is in no set.
    After,
    Before,
    Boundary,      ///< Just one side is in the set.
    AtLastLineEnd  ///< At the end, or before a final LF.
  };
  static constexpr std::uint32_t unbounded = ~0U;

  Kind kind = Kind::Sequence;
  ByteSet set{};
  bool negated = false;  ///< Of a test.
  std::uint32_t least = 1;
  std::uint32_t most = 1;
  std::vector<Expression> parts{};

  bool is_test() const { return kind > Kind::OneOf; }

  static Expression one_of(const ByteSet& set) { return {.kind = Kind::OneOf, .set = set}; }
  static Expression not_after(const ByteSet& set) { return {.kind = Kind::After, .set = set, .negated = true}; }
  static Expression not_before(const ByteSet& set) { return {.kind = Kind::Before, .set = set, .negated = true}; }
  static Expression repeat(Expression part, std::uint32_t least, std::uint32_t most) {
    Expression repeated = {.kind = Kind::Repeat, .least = least, .most = most};
    repeated.parts.push_back(std::move(part));
    return repeated;
  }
};

Expression parse_regex(const Pattern& pattern);
Expression parse_pattern(const Pattern& pattern);

/// The start of a user's text, safe for a terminal.
std::string pattern_excerpt(std::string_view text);

/// One character of UTF-8, which is not ASCII, in any of its cases.
Expression in_any_case(std::string_view character);

/// How many of a match's last bytes must look random: the n of a regular expression that starts with (?#random=n), or
/// 0.
std::uint32_t random_bytes_of(const Pattern& pattern);

/// The value of a hexadecimal digit.
std::optional<unsigned> hex_digit(char c);
/// The bytes of a POSIX class, such as "alpha".
std::optional<ByteSet> named_class(std::string_view name);
/// Whether the text starts with a character of several bytes in UTF-8.
bool starts_wide_character(std::string_view text);

}  // namespace treadle::bytes
