#include "search/pattern_file.hpp"

#include <algorithm>

#include "io/wide_text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {

std::vector<PatternLine> read_pattern_file(const std::string& path) {
  Input input(path);
  const std::string text = read_text(input, 32);
  if (text.find('\0') != std::string::npos) {
    throw ArgumentError(input.name() + " has a NUL byte; save it as UTF-8, and give binary patterns as hex");
  }
  std::vector<PatternLine> lines;
  for (std::size_t begin = 0, number = 1; begin < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
    std::string line = text.substr(begin, end - begin);
    begin = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    // Files that were joined have a mark where each began.
    if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    // Blanks at a line's end cannot be seen, and would make a search miss in silence.
    const std::size_t last = line.find_last_not_of(" \t");
    if (last != std::string::npos) lines.push_back({number, line.substr(0, last + 1)});
  }
  return lines;
}

}  // namespace treadle::cli
