#include "grep/file_report.hpp"

#include <bit>

#include "io/text.hpp"

namespace treadle::cli {

std::size_t MatchedLines::next_marked(std::size_t from) const {
  for (std::size_t bit = first_mark + from; bit < first_mark + text.size(); bit = bit / 32 * 32 + 32) {
    const std::uint32_t word = marks[bit / 32] >> (bit % 32);
    if (word != 0) return std::min(bit + std::countr_zero(word) - first_mark, text.size());
  }
  return text.size();
}

std::size_t MatchedLines::previous_line(std::size_t line) const { return text.substr(0, line - 1).rfind('\n') + 1; }

FileReport::FileReport(const GrepOptions& options, LinePrinter& printer, std::string name, bool prints_name)
    : options_(options),
      printer_(printer),
      name_(std::move(name)),
      prints_name_(prints_name),
      limit_(std::min(options.max_count, options.output > GrepOutput::Count ? 1 : ~std::uint64_t{0})) {}

std::size_t FileReport::next_selected(const MatchedLines& lines, std::size_t from) const {
  if (selected_ == limit_) return lines.text.size();
  if (!options_.inverts) return lines.next_marked(from);
  while (from < lines.text.size() && lines.is_marked(from)) from = lines.next_line(from);
  return from;
}

void FileReport::count_lines_to(const MatchedLines& lines, std::size_t end) {
  if (options_.numbers_lines) line_number_ += count_line_feeds(lines.text.substr(counted_to_, end - counted_to_));
  counted_to_ = end;
}

Line FileReport::line_at(const MatchedLines& lines, std::size_t begin) {
  count_lines_to(lines, begin);
  const std::size_t size = lines.next_line(begin) - 1 - begin;
  Line line = {lines.text.substr(begin, size), line_number_, position_ + begin, {}};
  if (options_.needs_matches() && lines.is_marked(begin)) line.match_lengths = lines.match_lengths.subspan(begin, size);
  return line;
}

void FileReport::print(const Line& line, bool is_selected) {
  Line shown = line;
  // Context after the last selected line may match, but is not shown to.
  if (is_selected == options_.inverts) shown.match_lengths = {};
  has_hidden_match_ |= !printer_.print_line(prints_name_ ? &name_ : nullptr, shown, is_selected);
  printed_to_ = line.offset + line.text.size() + 1;
}

std::uint64_t FileReport::back_over_context(const MatchedLines& lines, std::size_t& begin, std::size_t floor) const {
  std::uint64_t count = 0;
  for (; count < options_.before && begin > floor; ++count) begin = lines.previous_line(begin);
  return count;
}

void FileReport::print_with_context(const MatchedLines& lines, std::size_t selected, std::size_t floor) {
  std::size_t begin = selected;
  const std::uint64_t missing = options_.before - back_over_context(lines, begin, floor);
  while (held_.size() > missing) held_.pop_front();
  if ((held_.empty() ? position_ + begin : held_[0].offset) != printed_to_) printer_.start_group();
  for (const HeldLine& line : held_) print({line.text, line.number, line.offset, line.match_lengths}, false);
  held_.clear();
  for (; begin < selected; begin = lines.next_line(begin)) print(line_at(lines, begin), false);
  print(line_at(lines, selected), true);
  trailing_ = options_.after;
}

void FileReport::hold_context(const MatchedLines& lines, std::size_t floor) {
  std::size_t begin = lines.text.size();
  back_over_context(lines, begin, floor);
  for (; begin < lines.text.size(); begin = lines.next_line(begin)) {
    const Line line = line_at(lines, begin);
    held_.push_back(
        {std::string(line.text), line.number, line.offset, {line.match_lengths.begin(), line.match_lengths.end()}});
    if (held_.size() > options_.before) held_.pop_front();
  }
}

void FileReport::take(const MatchedLines& lines, bool is_last) {
  const bool prints_lines = options_.output == GrepOutput::Lines;
  std::size_t at = 0;
  const auto is_binary_line = [&](std::size_t line) {
    return is_binary() && position_ + lines.next_line(line) > binary_from_;
  };
  while (wants_more()) {
    const std::size_t selected = next_selected(lines, at);
    for (; trailing_ != 0 && at < selected; --trailing_, at = lines.next_line(at)) {
      if (!is_binary_line(at)) print(line_at(lines, at), false);
    }
    if (selected == lines.text.size() || (options_.binary_files == BinaryFiles::Skip && is_binary_line(selected)))
      break;
    ++selected_;
    if (prints_lines && is_binary_line(selected)) {
      has_hidden_match_ = true;
      limit_ = selected_;
      trailing_ = 0;
    } else if (prints_lines) {
      print_with_context(lines, selected, at);
    }
    at = lines.next_line(selected);
    selected_to_ = position_ + at;
  }
  if (is_last || !wants_more()) return;
  if (prints_lines) hold_context(lines, at);
  count_lines_to(lines, lines.text.size());
  counted_to_ = 0;
  position_ += lines.text.size();
}

void FileReport::finish() {
  if (is_binary() && options_.binary_files == BinaryFiles::Skip && options_.output <= GrepOutput::Count) selected_ = 0;
  if (has_hidden_match_ && options_.binary_files == BinaryFiles::Report) {
    printer_.print_error(printable(name_) + ": binary file matches");
  }
  if (options_.output == GrepOutput::Count) printer_.print_count(prints_name_ ? &name_ : nullptr, selected_);
  if (options_.output == (has_selected() ? GrepOutput::NameIfMatched : GrepOutput::NameIfUnmatched)) {
    printer_.print_name(name_);
  }
}

}  // namespace treadle::cli
