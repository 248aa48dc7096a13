#include "algorithms/bytes/search/syntax/regex_reader.hpp"

#include <charconv>

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {

bool RegexReader::take(std::string_view piece) {
  if (!rest().starts_with(piece)) return false;
  at_ += piece.size();
  return true;
}

std::uint8_t RegexReader::take_byte() {
  if (at_end()) refuse("it ends too soon");
  return static_cast<std::uint8_t>(text_[at_++]);
}

std::string_view RegexReader::take_through(std::string_view end) {
  const std::size_t length = rest().find(end);
  if (length == std::string_view::npos) refuse(concat("a closing ", end, " is missing"));
  const std::string_view taken = rest().substr(0, length);
  at_ += length + end.size();
  return taken;
}

std::optional<std::uint32_t> RegexReader::take_number(int base, std::size_t most) {
  const std::string_view digits = rest().substr(0, most);
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  if (error == std::errc::invalid_argument) return std::nullopt;
  at_ += static_cast<std::size_t>(end - digits.data());
  if (error != std::errc() || number > 65535) refuse("a number is above 65535");
  return number;
}

void RegexReader::refuse(std::string_view cause) const { throw ArgumentError(concat(cause, ", at offset ", at_)); }

std::optional<ByteSet> RegexReader::take_shorthand() {
  static constexpr std::array<std::array<std::string_view, 3>, 5> shorthands = {{
      {"d", "D", "09"},
      {"w", "W", "09AZ__az"},
      {"s", "S", "\t\r  "},
      {"h", "H", "\t\t  \xa0\xa0"},
      {"v", "V", "\n\r\x85\x85"},
  }};
  for (const auto& [letter, opposite, ends] : shorthands) {
    if (take(letter)) return ByteSet::ranges(ends);
    if (take(opposite)) return ~ByteSet::ranges(ends);
  }
  return std::nullopt;
}

std::uint8_t RegexReader::take_escaped_byte() {
  const auto as_byte = [&](std::optional<std::uint32_t> number) {
    if (!number) refuse("\\x needs hexadecimal digits");
    if (*number > 255) refuse("an escape is above 255; write the character's bytes");
    return static_cast<std::uint8_t>(*number);
  };
  if (take("x{")) {
    const std::uint8_t byte = as_byte(take_number(16, 8));
    if (!take("}")) refuse("a closing } is missing");
    return byte;
  }
  if (take("x")) return as_byte(take_number(16, 2));
  if (const std::optional<std::uint32_t> octal = take_number(8, 3)) return as_byte(octal);
  const std::uint8_t c = take_byte();
  const std::string_view letters = "aefnrt";
  if (const std::size_t k = letters.find(static_cast<char>(c)); k != std::string_view::npos) {
    return static_cast<std::uint8_t>("\a\x1b\f\n\r\t"[k]);
  }
  if (c == 'c') {
    const std::uint8_t letter = take_byte();
    if (!ByteSet::ranges(" ~").contains(letter)) refuse("\\c needs a printable character");
    return (letter >= 'a' && letter <= 'z' ? letter - 32 : letter) ^ 64;
  }
  if (ByteSet::ranges("89ggkk").contains(c)) refuse("back references are not supported");
  if (c == 'p' || c == 'P') refuse("Unicode properties are not supported");
  if (ByteSet::ranges("AZaz").contains(c))
    refuse(concat("\\", std::string(1, static_cast<char>(c)), " is not supported"));
  return c;
}

ByteSet RegexReader::take_escape(unsigned groups) {
  // As in PCRE, a number is octal only if it cannot be that of a group.
  const std::optional<std::uint32_t> number =
      rest().starts_with('0') ? std::nullopt : RegexReader(*this).take_number(10, 3);
  if (number && *number <= std::max(groups, 9U)) refuse("back references are not supported");
  if (const std::optional<ByteSet> set = take_shorthand()) return *set;
  return ByteSet::of(take_escaped_byte());
}

std::optional<ByteSet> RegexReader::take_class_of_several(bool ignore_case) {
  const std::size_t start = at_;
  if (is_quoting_) return std::nullopt;
  if (take("\\")) {
    if (const std::optional<ByteSet> set = take_shorthand()) return set;
  } else if (const std::size_t end = rest().find(']');
             take("[:") && end != std::string_view::npos && end > 2 && text_[start + end - 1] == ':') {
    const bool negated = take("^");
    std::optional<ByteSet> set = named_class(take_through(":]"));
    if (!set) refuse("a POSIX class has an unknown name");
    if (ignore_case) set = set->in_either_case();
    return negated ? ~*set : *set;
  }
  at_ = start;
  return std::nullopt;
}

std::uint8_t RegexReader::take_class_byte() {
  if (at_end()) refuse("a closing ] is missing");
  if (starts_wide_character(rest())) {
    refuse("a class holds single bytes, so write a character of several as an alternative, with |");
  }
  if (is_quoting_) return take_byte();
  for (const char mark : {'.', '='}) {
    const std::size_t end = rest().find(']', 3);
    if (end == std::string_view::npos || rest()[end - 1] != mark || !take(std::string{'[', mark})) continue;
    if (end != 4) refuse("a collating element is one byte, as in [[.-.]]");
    const std::uint8_t byte = take_byte();
    at_ += 2;
    return byte;
  }
  if (take("\\b")) return '\b';
  return take("\\") ? take_escaped_byte() : take_byte();
}

void RegexReader::take_quote_marks() {
  while ((!is_quoting_ && take("\\Q")) || take("\\E")) is_quoting_ = text_[at_ - 1] == 'Q';
}

bool RegexReader::take_operator(std::string_view piece) {
  take_quote_marks();
  return !is_quoting_ && take(piece);
}

ByteSet RegexReader::take_class(bool ignore_case) {
  if (const std::size_t end = rest().find(":]", 1);
      rest().starts_with(':') && end != std::string_view::npos && named_class(rest().substr(1, end - 1))) {
    refuse("a POSIX class stands inside another pair of brackets, as in [[:alpha:]]");
  }
  const bool negated = take_operator("^");
  ByteSet set;
  take_quote_marks();
  do {
    if (const std::optional<ByteSet> several = take_class_of_several(ignore_case)) {
      set |= *several;
      continue;
    }
    const std::uint8_t first = take_class_byte();
    std::uint8_t last = first;
    take_quote_marks();
    if (!rest().starts_with("-]") && take_operator("-")) {
      take_quote_marks();
      if (take_class_of_several(ignore_case)) refuse("a range ends in a class");
      last = take_class_byte();
      if (last < first) refuse("a range runs backwards");
    }
    set |= ByteSet::range(first, last);
  } while (!take_operator("]"));
  if (ignore_case) set = set.in_either_case();
  return negated ? ~set : set;
}

}  // namespace treadle::bytes
