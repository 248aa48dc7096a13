#pragma once

#include <array>
#include <deque>

#include "search/scanner.hpp"

namespace treadle::cli {

/// An expression such as [0-9]+ has a hit at each offset where it could end. This keeps only the longest: a hit gives
/// way to its pattern's next if that contains it and ends within `reach` bytes. The result is the same however the
/// input was cut.
class LongestMatches {
 public:
  static constexpr std::uint64_t reach = 4096;

  /// Only hits of the patterns that `may_grow` are ever replaced.
  explicit LongestMatches(std::vector<bool> may_grow);

  /// Takes a file's next hits, and gives `settled` those that nothing from `reached` on can replace, in order.
  void add(std::span<const Hit> hits, std::uint64_t reached, const std::function<void(const Hit&)>& settled);
  /// Gives it the rest, at the file's end.
  void finish(const std::function<void(const Hit&)>& settled) { add({}, ~0ULL, settled); }

 private:
  std::vector<bool> may_grow_;
  std::uint64_t held_for_;                  ///< In bytes.
  std::deque<std::optional<Hit>> waiting_;  ///< With a gap for each that gave way.
  std::uint64_t passed_ = 0;                ///< How many have left its front.
  std::vector<std::uint64_t> latest_;       ///< For each pattern, how many had joined it with that one's last hit.
};

/// The bytes of a file that matches may still be shown from.
class Excerpts {
 public:
  /// Goes on to these bytes of the file, which last until keep() has been called.
  void show(std::string_view text, std::uint64_t position);
  /// Keeps what the next part of the file will need.
  void keep(bool counts_lines);

  /// Starts loading the bytes of some hits, which another core has read and so are far from this one.
  void prefetch(std::span<const Hit> hits) const;
  /// A match as text, with each backslash doubled. A long one is cut, which "..." shows. It lasts until the next call.
  std::string_view text_of(const Hit& hit);
  /// The number of the line that holds a match's last byte, from 1. Matches come in the order of their ends.
  std::uint64_t line_of(const Hit& hit);

 private:
  /// The part of a stretch that was kept, and the rest.
  std::array<std::string_view, 2> parts_of(std::uint64_t begin, std::uint64_t end) const;
  std::string bytes_at(std::uint64_t begin, std::uint64_t end) const;
  void count_lines_to(std::uint64_t offset);

  std::string_view text_;
  std::uint64_t position_ = 0;
  std::string escaped_;
  std::string earlier_;
  std::uint64_t earlier_position_ = 0;
  std::uint64_t counted_to_ = 0;
  std::uint64_t line_ = 1;  ///< At that offset.
};

}  // namespace treadle::cli
