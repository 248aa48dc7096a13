// Scripts rely on how getopt reads a command line, as in `-e -x`, `-rnA3` and `--color` with no value.
#include "grep/grep_options.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <iomanip>
#include <iostream>

#include "base/system.hpp"
#include "io/text.hpp"
#include "io/wide_text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no thread has started.
  return value == nullptr ? "" : value;
}

/// Text is UTF-8 unless the locale says otherwise, since containers and services often name none.
void follow_locale(GrepOptions& options) {
  std::string_view locale;
  for (const char* name : {"LANG", "LC_CTYPE", "LC_ALL"}) locale = variable(name).empty() ? locale : variable(name);
  options.requires_utf8 = std::ranges::any_of(std::array{"UTF-8", "utf8", "UTF8", "utf-8"}, [&](const char* name) {
    return locale.find(name) != std::string_view::npos;
  });
  options.matching.is_utf8 =
      options.requires_utf8 || (locale != "C" && locale != "POSIX" && locale.find('.') == std::string_view::npos);
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    lines.emplace_back(text.substr(begin, end - begin));
  }
  return lines;
}

/// What a file of patterns has that cannot be seen, and would change a search in silence. Empty if it has nothing.
std::string hidden_trap(const std::vector<std::string>& lines, bool whole_lines) {
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const std::string& line = lines[k];
    if (line.ends_with('\r') || line.starts_with("\xef\xbb\xbf"))
      return "CRLF line ends or a byte-order mark, which must match too";
    // Lists of whole lines are copied from the text, blanks and all.
    if (whole_lines) continue;
    if (line.empty()) return "an empty pattern in line " + std::to_string(k + 1) + ", which matches anywhere";
    if (line.ends_with(' ') || line.ends_with('\t'))
      return "a blank at the end of line " + std::to_string(k + 1) + ", which must match too";
  }
  return "";
}

std::uint64_t line_count(const std::string& text) {
  std::uint64_t number = ~0ULL;
  const char* end = text.data() + text.size();
  if (!text.empty() && std::from_chars(text.data(), end, number).ptr == end) return number;
  throw ArgumentError("'" + printable(text) + "' is not a number of lines");
}

/// The position of `text` among the names.
std::size_t choice_of(const std::string& text, const std::vector<std::string>& names) {
  std::string all;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (names[k] == text) return k;
    all += (k == 0 ? "" : ", ") + names[k];
  }
  throw ArgumentError("'" + printable(text) + "' is not one of " + all);
}

class GrepParser {
 public:
  std::optional<GrepOptions> parse(int argc, char** argv) {
    read_flags(argc, argv);
    if (wants_help_) return print_help(), std::nullopt;
    o_.paths.assign(argv + optind, argv + argc);
    if (!has_patterns_) {
      if (o_.paths.empty()) throw ArgumentError("give a pattern, or -e or -f; run with --help for the options");
      add_patterns(lines_of(o_.paths[0] + '\n'));
      o_.paths.erase(o_.paths.begin());
    }
    o_.matching.syntax = syntax_.value_or(bytes::LineSyntax::Basic);
    o_.output = is_quiet_ ? GrepOutput::Nothing : listing_.value_or(counts_ ? GrepOutput::Count : GrepOutput::Lines);
    o_.before = before_.value_or(context_.value_or(0));
    o_.after = after_.value_or(context_.value_or(0));
    if (before_ || after_ || context_) o_.group_separator = separator_;
    for (const auto& [name, lines] : pattern_files_) {
      const std::string trap = hidden_trap(lines, o_.matching.whole_lines);
      if (!trap.empty() && !o_.hides_file_errors) std::cerr << "treadle: warning: " << name << " has " << trap << '\n';
    }
    follow_locale(o_);
    return o_;
  }

 private:
  using Text = const std::string&;

  struct Flag {
    char letter;
    const char* name;
    const char* value;  ///< What its argument is called, if it takes one. Brackets make that optional.
    const char* help;
    std::function<void(Text)> apply;

    int argument_kind() const {
      if (value == nullptr) return no_argument;
      return *value == '[' ? optional_argument : required_argument;
    }
  };

  void read_flags(int argc, char** argv) {
    std::string letters = ":0123456789";
    std::vector<option> names;
    for (const Flag& flag : flags_) {
      if (flag.letter != 0) letters.append(1, flag.letter).append(flag.value != nullptr ? ":" : "");
      names.push_back({flag.name, flag.argument_kind(), nullptr, static_cast<int>(256 + names.size())});
    }
    names.push_back({});
    for (bool in_number = false;;) {
      const int word = optind;
      // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has started.
      const int found = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr);
      if (found == -1) return;
      const bool is_digit = found >= '0' && found <= '9';
      is_digit ? take_digit(static_cast<char>(found), in_number) : take_flag(found, argv[optind - 1]);
      // The digits of -12 come one at a time, and optind moves on with the last of a word, or past operands.
      in_number = is_digit && (optind == word || argv[optind - 1][0] != '-' || argv[optind - 1][1] == '\0');
    }
  }

  void take_digit(char digit, bool follows_another) {
    context_ = line_count((follows_another ? std::to_string(context_.value_or(0)) : "") + digit);
  }

  void take_flag(int found, const char* word) {
    if (found == '?' || found == ':') {
      const std::string given = optopt > 0 && optopt < 256 ? std::string{'-', static_cast<char>(optopt)} : word;
      throw ArgumentError("the option " + printable(given) + (found == ':' ? " needs a value" : " is not supported") +
                          "; run with --help for the options");
    }
    const Flag& flag = found >= 256 ? flags_[found - 256] : *std::ranges::find(flags_, found, &Flag::letter);
    flag.apply(optarg == nullptr ? "" : optarg);
  }

  void print_help() const {
    std::cout << "Print the lines that match patterns, as GNU grep does\n"
                 "Usage: treadle grep [OPTIONS] PATTERNS [FILE...]\n\nOptions:\n";
    for (const Flag& flag : flags_) {
      if (flag.help == nullptr) continue;
      std::string spelling = (flag.letter != 0 ? std::string{'-', flag.letter, ',', ' '} : "    ") + "--" + flag.name;
      if (flag.value != nullptr) spelling.append(*flag.value == '[' ? "" : "=").append(flag.value);
      std::cout << "  " << std::left << std::setw(30) << spelling << flag.help << '\n';
    }
  }

  void add_patterns(const std::vector<std::string>& patterns) {
    o_.patterns.insert(o_.patterns.end(), patterns.begin(), patterns.end());
    has_patterns_ = true;
  }

  void add_pattern_file(Text path) {
    Input input(path);
    add_patterns(pattern_files_.emplace_back(input.name(), lines_of(read_text(input, 32))).second);
  }

  std::function<void(Text)> sets_syntax(bytes::LineSyntax syntax) {
    return [this, syntax](Text) {
      if (syntax_.value_or(syntax) != syntax) throw ArgumentError("give only one of -E, -F and -G");
      syntax_ = syntax;
    };
  }

  template <class Field, class T = bool>
  static std::function<void(Text)> sets(Field& field, T value = true) {
    return [&field, value](Text) { field = value; };
  }

  void choose_color(Text when) {
    const std::size_t choice = when.empty() ? 0 : choice_of(when, {"auto", "always", "never", "tty", "yes", "no"}) % 3;
    const bool is_terminal = system::is_terminal(stdout) && !variable("TERM").empty() && variable("TERM") != "dumb";
    o_.uses_color = choice == 0 ? is_terminal : choice == 1;
  }

  GrepOptions o_;
  std::optional<bytes::LineSyntax> syntax_;
  std::optional<GrepOutput> listing_;
  std::optional<std::uint64_t> before_;
  std::optional<std::uint64_t> after_;
  std::optional<std::uint64_t> context_;
  std::optional<std::string> separator_ = "--";
  std::vector<std::pair<std::string, std::vector<std::string>>> pattern_files_;  ///< Each one's name and lines.
  bool has_patterns_ = false;
  bool counts_ = false;
  bool is_quiet_ = false;
  bool wants_help_ = false;

  // clang-format off
  std::vector<Flag> flags_ = {
      {'E', "extended-regexp", {}, "Patterns are extended regular expressions", sets_syntax(bytes::LineSyntax::Extended)},
      {'F', "fixed-strings", {}, "Patterns are strings", sets_syntax(bytes::LineSyntax::Fixed)},
      {'G', "basic-regexp", {}, "Patterns are basic regular expressions", sets_syntax(bytes::LineSyntax::Basic)},
      {'e', "regexp", "PATTERNS", "Add patterns, one a line", [this](Text text) { add_patterns(lines_of(text + '\n')); }},
      {'f', "file", "FILE", "Add the patterns in a file", [this](Text path) { add_pattern_file(path); }},
      {'i', "ignore-case", {}, "Ignore case", sets(o_.matching.ignore_case)},
      {0, "no-ignore-case", {}, {}, sets(o_.matching.ignore_case, false)},
      {'v', "invert-match", {}, "Select the lines that do not match", sets(o_.inverts)},
      {'w', "word-regexp", {}, "Match whole words", sets(o_.matching.whole_words)},
      {'x', "line-regexp", {}, "Match whole lines", sets(o_.matching.whole_lines)},
      {'m', "max-count", "N", "Leave a file after N selected lines",
       [this](Text text) { o_.max_count = text == "-1" ? ~0ULL : line_count(text); }},
      {'o', "only-matching", {}, "Print each match on a line of its own", sets(o_.prints_only_matches)},
      {'c', "count", {}, "Print each file's number of selected lines", sets(counts_)},
      {'l', "files-with-matches", {}, "Print the files that have one", sets(listing_, GrepOutput::NameIfMatched)},
      {'L', "files-without-match", {}, "Print the files that have none", sets(listing_, GrepOutput::NameIfUnmatched)},
      {'q', "quiet", {}, "Print nothing, and stop at the first", sets(is_quiet_)},
      {0, "silent", {}, {}, sets(is_quiet_)},
      {'s', "no-messages", {}, "Do not report files that cannot be read", sets(o_.hides_file_errors)},
      {'n', "line-number", {}, "Print line numbers", sets(o_.numbers_lines)},
      {'b', "byte-offset", {}, "Print byte offsets", sets(o_.prints_offsets)},
      {'H', "with-filename", {}, "Print file names", sets(o_.prints_names)},
      {'h', "no-filename", {}, "Do not print file names", sets(o_.prints_names, false)},
      {0, "label", "NAME", "Print this for standard input", [this](Text name) { o_.label = name; }},
      {'Z', "null", {}, "End file names with NUL", sets(o_.ends_names_with_nul)},
      {0, "color", "[=WHEN]", "Highlight matches: always, never or auto", [this](Text when) { choose_color(when); }},
      {0, "colour", "[=WHEN]", {}, [this](Text when) { choose_color(when); }},
      {0, "line-buffered", {}, "Do not hold output back", sets(o_.is_line_buffered)},
      {'A', "after-context", "N", "Print N lines after each", [this](Text text) { after_ = line_count(text); }},
      {'B', "before-context", "N", "Print N lines before each", [this](Text text) { before_ = line_count(text); }},
      {'C', "context", "N", "Both; -N is the same", [this](Text text) { context_ = line_count(text); }},
      {0, "group-separator", "TEXT", "Print this between groups of lines", [this](Text text) { separator_ = text; }},
      {0, "no-group-separator", {}, "Print nothing between them", sets(separator_, std::nullopt)},
      {'a', "text", {}, "Treat binary files as text", sets(o_.binary_files, BinaryFiles::AsText)},
      {'I', "skip-binary", {}, "Binary files do not match", sets(o_.binary_files, BinaryFiles::Skip)},
      {0, "binary-files", "HOW", "binary, text or without-match",
       [this](Text how) { o_.binary_files = static_cast<BinaryFiles>(choice_of(how, {"binary", "text", "without-match"})); }},
      {'r', "recursive", {}, "Read folders to any depth", sets(o_.recurses)},
      {'R', "dereference-recursive", {}, "Also follow the links in them", [this](Text) { o_.recurses = o_.follows_links = true; }},
      {'d', "directories", "HOW", "read, skip or recurse", [this](Text how) {
         o_.recurses = choice_of(how, {"read", "skip", "recurse"}) == 2;
         o_.skips_folders = how == "skip";
       }},
      {0, "include", "GLOB", "Read only such files", [this](Text glob) { o_.file_filters.push_back({glob, true}); }},
      {0, "exclude", "GLOB", "Skip such files", [this](Text glob) { o_.file_filters.push_back({glob, false}); }},
      {0, "exclude-dir", "GLOB", "Skip such folders",
       [this](Text glob) { o_.excluded_folders.push_back(glob.substr(0, glob.find_last_not_of('/') + 1)); }},
      {0, "decompress", {}, "Look inside gzip, zstd, LZ4 and Snappy files", sets(o_.decompresses)},
      {0, "device", "D", "Match on this device, and not the CPU", [this](Text name) { o_.device = name; }},
      {0, "help", {}, "Print this", sets(wants_help_)}};
  // clang-format on
};

}  // namespace

std::optional<GrepOptions> parse_grep_options(int argc, char** argv) { return GrepParser().parse(argc, argv); }

}  // namespace treadle::cli
