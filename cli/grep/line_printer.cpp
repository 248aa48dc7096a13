#include "grep/line_printer.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

constexpr std::string_view match_color = "01;31";
constexpr std::string_view name_color = "35";
constexpr std::string_view number_color = "32";
constexpr std::string_view separator_color = "36";

void append_colored(std::string& out, std::string_view text, std::string_view color) {
  out.append("\33[").append(color).append("m\33[K").append(text).append("\33[m\33[K");
}

}  // namespace

std::string group_separator_line(const GrepOptions& options) {
  if (!options.group_separator) return "";
  std::string line = options.uses_color ? "" : *options.group_separator;
  if (options.uses_color) append_colored(line, *options.group_separator, separator_color);
  return line + '\n';
}

void LinePrinter::append(std::string_view text, std::string_view color) {
  options_.uses_color ? append_colored(printed_.out, text, color) : void(printed_.out += text);
}

void LinePrinter::append_name(const std::string* name, std::string_view separator) {
  if (name == nullptr) return;
  append(*name, name_color);
  options_.ends_names_with_nul ? printed_.out.push_back('\0') : append(separator, separator_color);
}

void LinePrinter::append_prefix(const std::string* name, const Line& line, std::size_t column,
                                std::string_view separator) {
  append_name(name, separator);
  const auto append_number = [&](std::uint64_t number) {
    append(std::to_string(number), number_color);
    append(separator, separator_color);
  };
  if (options_.numbers_lines) append_number(line.number);
  if (options_.prints_offsets) append_number(line.offset + column);
}

bool LinePrinter::is_printable(std::string_view text) const {
  return !options_.requires_utf8 || options_.binary_files == BinaryFiles::AsText || is_utf8(text);
}

bool LinePrinter::print_line(const std::string* name, const Line& line, bool is_selected) {
  const std::string_view separator = is_selected ? ":" : "-";
  const bool is_whole = !options_.prints_only_matches;
  if (is_whole && !is_printable(line.text)) return false;
  if (is_whole) append_prefix(name, line, 0, separator);
  std::size_t done = 0;
  const auto next_match = [&]() -> std::size_t {
    return std::ranges::find_if(line.match_lengths.subspan(done), std::identity()) - line.match_lengths.begin();
  };
  for (std::size_t at = next_match(); at < line.match_lengths.size(); at = next_match()) {
    const std::string_view match = line.text.substr(at, line.match_lengths[at]);
    if (!is_whole && !is_printable(match)) return false;
    is_whole ? void(printed_.out += line.text.substr(done, at - done)) : append_prefix(name, line, at, separator);
    append(match, match_color);
    if (!is_whole) printed_.out += '\n';
    done = at + match.size();
  }
  if (is_whole) printed_.out.append(line.text.substr(done)).push_back('\n');
  return true;
}

void LinePrinter::start_group() {
  if (!options_.group_separator) return;
  if (has_group_) printed_.out += group_separator_line(options_);
  if (!has_group_) printed_.first_group = printed_.out.size();
  has_group_ = true;
}

void LinePrinter::print_count(const std::string* name, std::uint64_t count) {
  append_name(name, ":");
  printed_.out.append(std::to_string(count)).push_back('\n');
}

void LinePrinter::print_name(const std::string& name) {
  append(name, name_color);
  printed_.out += options_.ends_names_with_nul ? '\0' : '\n';
}

}  // namespace treadle::cli
