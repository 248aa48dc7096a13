#pragma once

#include <span>

#include "grep/grep_options.hpp"
#include "grep/ordered_output.hpp"

namespace treadle::cli {

struct Line {
  std::string_view text;  ///< Without its LF.
  std::uint64_t number;
  std::uint64_t offset;
  /// For each byte, the length of the longest match from there. It is empty if there is none, or no need for them.
  std::span<const std::uint32_t> match_lengths;
};

/// The line between two groups of lines, if there is one.
std::string group_separator_line(const GrepOptions& options);

/// Formats what one job prints.
class LinePrinter {
 public:
  LinePrinter(const GrepOptions& options, std::uint64_t job) : options_(options), printed_{job} {}

  /// `name` is null if it is not printed. Gives false if it left out text that is not valid UTF-8.
  bool print_line(const std::string* name, const Line& line, bool is_selected);
  void start_group();
  void print_count(const std::string* name, std::uint64_t count);
  void print_name(const std::string& name);
  void print_error(std::string text) { printed_.errors.emplace(printed_.out.size(), std::move(text)); }

  OrderedOutput::Printed& printed() { return printed_; }

 private:
  void append(std::string_view text, std::string_view color);
  void append_name(const std::string* name, std::string_view separator);
  void append_prefix(const std::string* name, const Line& line, std::size_t column, std::string_view separator);
  bool is_printable(std::string_view text) const;

  const GrepOptions& options_;
  OrderedOutput::Printed printed_;
  bool has_group_ = false;
};

}  // namespace treadle::cli
