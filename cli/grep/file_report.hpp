#pragma once

#include <deque>

#include "grep/line_printer.hpp"

namespace treadle::cli {

/// Some whole lines of a file, and what LineMatcher found in them.
struct MatchedLines {
  std::string_view text;
  std::span<const std::uint32_t> marks;
  std::size_t first_mark;  ///< The number of the bit for the text's first byte.
  std::span<const std::uint32_t> match_lengths;

  bool is_marked(std::size_t line) const {
    return ((marks[(first_mark + line) / 32] >> ((first_mark + line) % 32)) & 1) != 0;
  }
  /// The start of the first marked line from there on, or else the text's size.
  std::size_t next_marked(std::size_t from) const;
  std::size_t next_line(std::size_t line) const { return text.find('\n', line) + 1; }
  std::size_t previous_line(std::size_t line) const;
};

/// Selects a file's lines and their context, and prints what the options ask for.
class FileReport {
 public:
  FileReport(const GrepOptions& options, LinePrinter& printer, std::string name, bool prints_name);

  /// Takes the file's next lines.
  void take(const MatchedLines& lines, bool is_last);
  void finish();

  /// Lines that reach beyond this offset are binary data.
  void note_binary(std::uint64_t offset) { binary_from_ = std::min(binary_from_, offset); }
  bool is_binary() const { return binary_from_ != ~0ULL; }
  /// Whether further lines could change the output.
  bool wants_more() const { return selected_ < limit_ || trailing_ != 0; }
  bool has_selected() const { return selected_ != 0; }
  /// The offset after the last selected line.
  std::uint64_t selected_to() const { return selected_to_; }
  const std::string& name() const { return name_; }

 private:
  struct HeldLine {
    std::string text;
    std::uint64_t number;
    std::uint64_t offset;
    std::vector<std::uint32_t> match_lengths;
  };

  std::size_t next_selected(const MatchedLines& lines, std::size_t from) const;
  /// Lines are asked for in ascending order.
  Line line_at(const MatchedLines& lines, std::size_t begin);
  void print(const Line& line, bool is_selected);
  /// Moves `begin` back over the context before it, but not before `floor`. Gives how many lines that has.
  std::uint64_t back_over_context(const MatchedLines& lines, std::size_t& begin, std::size_t floor) const;
  void print_with_context(const MatchedLines& lines, std::size_t selected, std::size_t floor);
  void hold_context(const MatchedLines& lines, std::size_t floor);
  void count_lines_to(const MatchedLines& lines, std::size_t end);

  const GrepOptions& options_;
  LinePrinter& printer_;
  std::string name_;
  bool prints_name_;
  std::uint64_t limit_;
  std::uint64_t selected_ = 0;
  std::uint64_t selected_to_ = 0;
  std::uint64_t trailing_ = 0;  ///< Lines of context that are still to be printed.
  std::uint64_t binary_from_ = ~0ULL;
  bool has_hidden_match_ = false;

  std::uint64_t position_ = 0;  ///< Of the present lines, in the file.
  std::size_t counted_to_ = 0;
  std::uint64_t line_number_ = 1;  ///< There.
  std::uint64_t printed_to_ = ~0ULL;
  std::deque<HeldLine> held_;  ///< The last before the present lines, if they were not printed.
};

}  // namespace treadle::cli
