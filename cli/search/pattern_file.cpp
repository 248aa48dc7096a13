#include "search/pattern_file.hpp"

#include <iconv.h>

#include <algorithm>

#include "io/input.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

constexpr std::size_t most_pattern_file_bytes = 32 << 20;

std::string read_whole(Input& input) {
  std::string text;
  std::vector<std::uint8_t> block(1 << 16);
  while (const std::size_t count = input.read(block)) {
    text.append(reinterpret_cast<const char*>(block.data()), count);
    if (text.size() > most_pattern_file_bytes) throw ArgumentError(input.name() + " has over 32 MiB of patterns");
  }
  return text;
}

std::string as_utf8(std::string text, const std::string& name) {
  using namespace std::string_view_literals;
  const bool is_wide = text.starts_with("\xff\xfe\0\0"sv) || text.starts_with("\0\0\xfe\xff"sv);
  if (!is_wide && !text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return text;
  const std::string encoding = is_wide ? "UTF-32" : "UTF-16";
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding.c_str()), iconv_close);
  std::string converted(2 * text.size(), '\0');
  // NOLINTBEGIN(misc-const-correctness): iconv takes them as they are.
  char* from = text.data();
  char* to = converted.data();
  // NOLINTEND(misc-const-correctness)
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread != 0) throw ArgumentError(name + " starts as " + encoding + " and is not; give binary patterns as hex");
  return converted.substr(0, converted.size() - room);
}

}  // namespace

std::vector<PatternLine> read_pattern_file(const std::string& path) {
  Input input(path);
  const std::string text = as_utf8(read_whole(input), input.name());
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
