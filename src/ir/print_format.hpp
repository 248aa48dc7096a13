// The text of a Print. Each value's place is its type in braces, as in "x = {f32}", and a plain brace is doubled.
// "{site}" takes a call_site_number(). A Fail that has operands has such a text too.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "treadle/ir/dtype.hpp"

namespace treadle::ir {

inline constexpr std::size_t most_printed_values = 32;

/// A kernel's report. Word 0 is the error_code() of a failure's message, or 0.
struct ReportLayout {
  static constexpr std::uint32_t detail_count = 1;  ///< How many words of values the failure has.
  static constexpr std::uint32_t details = 2;
  static constexpr std::uint32_t failure_words = 8;  ///< The whole report of a kernel that does not print.
  static constexpr std::uint32_t cursor = 8;         ///< The words of the log that are taken.
  static constexpr std::uint32_t dropped = 9;        ///< The lines that found it full.
  static constexpr std::uint32_t log = 12;  ///< Lines: the error_code() of a format, and then its values' words.
  /// A line may start anywhere below this.
  static constexpr std::uint32_t log_words = 1 << 18;
  static constexpr std::uint32_t size = log + log_words + 2 * most_printed_values;
};

struct PrintFormat {
  std::vector<std::string> texts;   ///< What comes before each value, and then what ends the line.
  std::vector<std::string> fields;  ///< What each pair of braces holds.

  /// Nothing if a brace has no partner.
  static std::optional<PrintFormat> parse(std::string_view text);
  std::string text() const;

  /// The words that the values take, each starting a new one. Nothing if a field names no type that can be printed.
  std::optional<std::size_t> words() const;
  std::string line(std::span<const std::uint32_t> words) const;
};

}  // namespace treadle::ir
