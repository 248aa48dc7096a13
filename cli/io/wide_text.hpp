// Text in UTF-16 and UTF-32, which is known by its byte-order mark.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/input.hpp"

namespace treadle::cli {

/// The bytes in a code unit of the text that comes next: 2, 4, or 1 if it has no such mark.
unsigned code_unit_bytes(Input& input);

/// Without the mark. Up to `most_malformed` code units become U+FFFD, and with more it gives none. The text may be cut
/// off.
std::optional<std::string> wide_text_as_utf8(std::string_view text, unsigned unit_bytes, std::size_t most_malformed);

/// The text of a small file that a person wrote, as UTF-8 if it has a wide mark and otherwise as its bytes. Throws
/// std::runtime_error if it is malformed or longer than `most_mib`.
std::string read_text(Input& input, unsigned most_mib);

/// Tells where in a wide text each character of its UTF-8 came from.
class WideOffsets {
 public:
  WideOffsets(std::string utf8, unsigned unit_bytes);

  std::uint64_t of(std::uint64_t offset) const;

 private:
  static constexpr std::uint64_t step = 256;

  std::uint64_t wide_size(std::uint64_t begin, std::uint64_t end) const;

  std::string utf8_;
  unsigned unit_bytes_;
  std::vector<std::uint64_t> at_steps_;
};

}  // namespace treadle::cli
