// Selects lines of text as grep does, in time that is linear in the text. docs/reference/grep.md gives the syntaxes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "treadle/runtime/stream.hpp"

namespace treadle::bytes {

/// POSIX's, with GNU's extensions and without back references.
enum class LineSyntax : std::uint8_t { Basic, Extended, Fixed };

struct LineOptions {
  LineSyntax syntax = LineSyntax::Basic;
  bool ignore_case = false;
  bool whole_words = false;  ///< No word character may come just before or after a match.
  bool whole_lines = false;
  bool is_utf8 = true;  ///< If not, each byte is a character, and only ASCII has classes and case.
};

/// A compiled list of patterns, of which any may match. Copies share it, and any thread may use it.
///
/// A text is whole lines, each ending in LF, and is shorter than `most_bytes`. Its marks have a bit for each byte,
/// lowest first, in ceil(size / 32) words. A device that limits a thread's loops throws UnsupportedError.
class LineMatcher {
 public:
  static constexpr std::uint64_t most_bytes = 1ULL << 31;

  /// Throws ArgumentError if a pattern is malformed or unsupported, or if they are too large.
  LineMatcher(const std::vector<std::string>& patterns, const LineOptions& options);

  /// About constructs that are accepted but probably do not mean what was intended, such as `\d`.
  const std::vector<std::string>& warnings() const;

  /// Marks the first byte of each line that has a match. It waits for the stream.
  void mark_lines(Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks) const;

  /// Finds the matches that `grep -o` prints: in each marked line the leftmost longest, and then the same after its
  /// end. The first byte of each gets its length, its other bytes get any number, and the line's other bytes get 0. The
  /// rest of `lengths`, which has the text's size, is left alone. It waits for the stream's earlier work.
  void measure_matches(Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks,
                       const Buffer<std::uint32_t>& lengths) const;

 private:
  class Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace treadle::bytes
