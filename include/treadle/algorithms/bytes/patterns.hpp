// What a search looks for. docs/reference/search.md gives each syntax.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::bytes {

/// How a pattern's text is read.
enum class Syntax : std::uint8_t {
  Literal,  ///< The bytes themselves.
  Hex,      ///< Pairs of digits, any of which may be `?`, as in "4d 5a ?? 0?".
  Glob,     ///< `*`, `?` and `[...]`, against a whole line.
  Regex,    ///< PCRE's, on bytes, without back references or lookarounds of more than one byte.
};

/// Takes "literal", "hex", "glob" or "regex", and throws ArgumentError for any other.
Syntax syntax_named(std::string_view name);
/// The name that syntax_named() takes.
std::string_view name_of(Syntax syntax);

/// One thing to look for. Nothing checks it until Patterns compiles it.
struct Pattern {
  std::string text;
  Syntax syntax = Syntax::Literal;
  /// Of ASCII letters.
  bool ignore_case = false;
  /// For reports and errors; the search does not use it.
  std::string name{};
  /// A regular expression starts in the mode (?m), where `^` and `$` match at each line. For them and for `.`,
  /// a line then ends in LF, CRLF or CR.
  bool multiline = false;
  /// For a caller that shows matches to a person, who expects what grep would give. `ignore_case` then takes in all
  /// letters of UTF-8, and a lazy repeat, which has the hits of a greedy one, is refused.
  bool is_interactive = false;

  bool operator==(const Pattern&) const = default;
};

/// A compiled set of patterns, numbered from 0. Copies share it, and any thread may use it on any device.
class Patterns {
 public:
  /// In one set, of all kinds together.
  static constexpr std::size_t most_patterns = 1 << 20;
  /// Of one that is a fixed string, with or without wildcards.
  static constexpr std::size_t most_bytes = 4096;
  /// The others become automata. One has a position for each byte or class, once its counted repeats are written out.
  static constexpr std::size_t most_automata = 1 << 14;
  static constexpr std::size_t most_positions = 1024;
  /// Of all automata together, which bounds their tables to a few hundred MiB.
  static constexpr std::size_t most_positions_in_all = 1 << 21;

  /// Throws ArgumentError, which names the pattern and the cause, if one is malformed, matches the empty string, uses
  /// what is not supported or passes a limit.
  explicit Patterns(std::vector<Pattern> patterns);

  /// As they were given. A hit's `pattern` is a position here.
  const std::vector<Pattern>& list() const;

  /// For the search's own use.
  struct Compiled;
  Compiled& compiled() const { return *compiled_; }

 private:
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace treadle::bytes
