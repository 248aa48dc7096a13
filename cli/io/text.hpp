#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace treadle::cli {

/// Valid UTF-8 that a terminal and XML both take as text: a byte of a control character, or of none, becomes \xNN.
std::string printable(std::string_view bytes);
void append_printable(std::string& text, std::string_view bytes);
/// Whether all are from the space to the tilde.
bool is_printable_ascii(std::string_view bytes);

bool is_utf8(std::string_view bytes);
std::size_t count_line_feeds(std::string_view bytes);

/// Printable text as it stands in an XML element or attribute.
std::string xml_escaped(std::string_view text);

/// In quotes. ASCII's controls keep their meaning, and other bytes are as printable() gives them.
std::string json_string(std::string_view bytes);

/// Printable and in quotes, with an apostrophe before what a spreadsheet would take for a formula.
std::string csv_cell(std::string_view bytes);

/// Two lower-case digits a byte.
std::string hex_digits(std::span<const std::uint8_t> bytes);

/// "1,234,567".
std::string grouped(std::uint64_t number);

/// "1 byte" or "1,024 bytes".
std::string counted(std::uint64_t number, std::string_view noun);

std::string with_decimals(double number, int decimals);

/// "0x1f00", with zeros in front up to as many digits as `largest` has.
std::string hex_offset(std::uint64_t offset, std::uint64_t largest = 0);

}  // namespace treadle::cli
