#pragma once

#include <optional>
#include <string>
#include <vector>

#include "treadle/algorithms/bytes/lines.hpp"

namespace treadle::cli {

/// What is printed for a file. A later one overrides an earlier.
enum class GrepOutput : std::uint8_t { Lines, Count, NameIfMatched, NameIfUnmatched, Nothing };

enum class BinaryFiles : std::uint8_t { Report, AsText, Skip };

struct GrepOptions {
  struct Filter {
    std::string glob;
    bool includes;
  };

  std::vector<std::string> patterns;
  bytes::LineOptions matching;
  bool inverts = false;
  std::uint64_t max_count = ~0ULL;

  GrepOutput output = GrepOutput::Lines;
  bool prints_only_matches = false;
  bool numbers_lines = false;
  bool prints_offsets = false;
  std::optional<bool> prints_names;  ///< By default, if there may be several files.
  bool ends_names_with_nul = false;
  bool uses_color = false;
  bool is_line_buffered = false;
  bool hides_file_errors = false;
  std::string label = "(standard input)";

  std::uint64_t before = 0;
  std::uint64_t after = 0;
  std::optional<std::string> group_separator;  ///< There is none without context.

  std::vector<std::string> paths;
  bool recurses = false;
  bool follows_links = false;
  bool skips_folders = false;
  std::vector<Filter> file_filters;
  std::vector<std::string> excluded_folders;
  BinaryFiles binary_files = BinaryFiles::Report;
  /// Whether a line that is not valid UTF-8 counts as binary.
  bool requires_utf8 = false;
  bool decompresses = false;
  std::optional<std::string> device;

  bool needs_matches() const { return output == GrepOutput::Lines && (prints_only_matches || uses_color); }
};

/// Takes the arguments from "grep" on. Gives none if it has printed the help, and throws for a wrong command line.
std::optional<GrepOptions> parse_grep_options(int argc, char** argv);

}  // namespace treadle::cli
