#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace treadle {

void append_text(std::string& text, const Where& where) {
  const std::string_view path = where.file_name();
  text += concat(path.substr(path.find_last_of("/\\") + 1), ":", where.line());
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data()) text += separator;
    text += piece;
  }
  return text;
}

std::string hexadecimal(std::uint64_t number, std::size_t digits) {
  std::array<char, 16> buffer{};
  const std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number, 16).ptr);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
    quoted += plain ? std::string(1, c) : "\\u" + hexadecimal(c, 4);
  }
  return quoted + '"';
}

std::string byte_size(std::uint64_t bytes) {
  constexpr std::array units = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  auto amount = static_cast<double>(bytes);
  while (amount >= 1024) {
    amount /= 1024;
    ++unit;
  }
  std::array<char, 16> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), amount, std::chars_format::general, 4).ptr;
  return concat(std::string_view(buffer.data(), end), " ", units.at(unit));
}

}  // namespace treadle
