#pragma once

#include <string>
#include <vector>

namespace treadle::cli {

struct PatternLine {
  std::size_t number;  ///< From 1.
  std::string text;
};

/// The lines of a file that are not blank, without the blanks and the LF, CRLF or CR that end them. After a byte-order
/// mark the file is UTF-8, UTF-16 or UTF-32, and lines are UTF-8; without one they are its bytes.
std::vector<PatternLine> read_pattern_file(const std::string& path);

}  // namespace treadle::cli
