#include "io/text.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace treadle::cli {
namespace {

struct Character {
  std::size_t length = 0;
  std::uint32_t code = 0;
};

/// The UTF-8 character that `bytes` starts with. Its length is 0 if there is none.
Character first_character(std::string_view bytes) {
  const auto first = static_cast<std::uint8_t>(bytes[0]);
  const std::size_t length = std::countl_one(first);
  if (length == 0) return {1, first};
  if (length == 1 || length > 4 || length > bytes.size()) return {};
  std::uint32_t code = first & (0x7fU >> length);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    code = code << 6 | (next & 0x3f);
  }
  const bool is_overlong = code < (length == 2 ? 0x80 : 1U << (5 * length - 4));
  return is_overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? Character() : Character{length, code};
}

/// The length of the printable character that `bytes` starts with, or 0.
std::size_t printable_length(std::string_view bytes) {
  const auto [length, code] = first_character(bytes);
  const bool is_control = code < ' ' || (code >= 0x7f && code < 0xa0);
  // These break a line, or reorder the text around them.
  const bool rearranges = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return is_control || rearranges || code == 0xfffe || code == 0xffff ? 0 : length;
}

std::string hex_byte(std::uint8_t byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  return {digits[byte / 16], digits[byte % 16]};
}

}  // namespace

// A search may print millions of lines, so this takes 8 bytes at a time.
bool is_printable_ascii(std::string_view bytes) {
  if (bytes.size() < 8) return std::ranges::all_of(bytes, [](char c) { return c >= ' ' && c <= '~'; });
  constexpr std::uint64_t ones = ~0ULL / 255;
  std::uint64_t others = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[std::min(at, bytes.size() - 8)], 8);
    // A byte below the space borrows, and one above the tilde has its top bit or carries into it.
    others |= (word - ' ' * ones) | word | (word + ones);
  }
  return (others & 0x80 * ones) == 0;
}

void append_printable(std::string& text, std::string_view bytes) {
  if (is_printable_ascii(bytes)) return static_cast<void>(text += bytes);
  while (!bytes.empty()) {
    std::size_t length = std::ranges::find_if(bytes, [](std::uint8_t c) { return c < ' ' || c > '~'; }) - bytes.begin();
    if (length == 0) length = printable_length(bytes);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else {
      text.append("\\x").append(hex_byte(bytes[0]));
    }
    bytes.remove_prefix(length > 0 ? length : 1);
  }
}

std::string printable(std::string_view bytes) {
  std::string text;
  append_printable(text, bytes);
  return text;
}

bool is_utf8(std::string_view bytes) {
  for (std::size_t at = 0, length = 0; at < bytes.size(); at += length) {
    length = (bytes[at] & 0x80) == 0 ? 1 : first_character(bytes.substr(at)).length;
    if (length == 0) return false;
  }
  return true;
}

std::size_t count_line_feeds(std::string_view bytes) {
  // A block's count fits a byte, so the compiler adds a whole vector of them at once.
  constexpr std::size_t block = 128;
  std::size_t count = 0;
  for (; bytes.size() >= block; bytes.remove_prefix(block)) {
    std::uint8_t own = 0;
    for (std::size_t k = 0; k < block; ++k) own += bytes[k] == '\n' ? 1 : 0;
    count += own;
  }
  return count + std::ranges::count(bytes, '\n');
}

std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&apos;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string json_string(std::string_view bytes) {
  std::string text = "\"";
  while (!bytes.empty()) {
    const std::size_t length = printable_length(bytes);
    const auto first = static_cast<std::uint8_t>(bytes[0]);
    if (first == '"' || first == '\\') text += '\\';
    text += bytes.substr(0, length);
    if (length == 0) text.append(first < 0x80 ? "\\u00" : "\\\\x").append(hex_byte(first));
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text + '"';
}

std::string csv_cell(std::string_view bytes) {
  const std::string text = printable(bytes);
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula = text != "-" && first != std::string::npos && text.find_first_of("=+-@") == first;
  std::ostringstream cell;
  cell << std::quoted(is_formula ? '\'' + text : text, '"', '"');
  return cell.str();
}

std::string hex_digits(std::span<const std::uint8_t> bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) text += hex_byte(byte);
  return text;
}

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return grouped(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string with_decimals(double number, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

std::string hex_offset(std::uint64_t offset, std::uint64_t largest) {
  std::ostringstream text;
  text << "0x" << std::hex << std::setfill('0') << std::setw(static_cast<int>(std::bit_width(largest) + 3) / 4)
       << offset;
  return text.str();
}

}  // namespace treadle::cli
