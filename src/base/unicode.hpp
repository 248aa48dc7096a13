// UTF-8, and the system's character properties.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::unicode {

constexpr char32_t code_point_count = 0x110000;

struct Character {
  char32_t code;
  std::size_t length;  ///< In bytes.
};

/// The well-formed UTF-8 sequence that the text starts with, if it does.
std::optional<Character> first_character(std::string_view text);
std::string encoded(char32_t code);

/// The code points below `end` in a POSIX class such as "alpha", as the ascending bounds of half-open ranges. It is
/// empty if there is no such class. This and the next throw UnsupportedError if the system has no UTF-8 locale.
std::vector<char32_t> class_bounds(const std::string& name, char32_t end);

/// Each group has the two or more characters that simple case folding makes equal.
const std::vector<std::u32string>& case_groups();

}  // namespace treadle::unicode
