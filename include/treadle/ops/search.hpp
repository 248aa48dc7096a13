// Search in arrays of uint8. docs/reference/search.md is its manual.
#pragma once

#include "treadle/algorithms/bytes/lines.hpp"
#include "treadle/algorithms/bytes/packs.hpp"
#include "treadle/algorithms/bytes/search.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::bytes {

/// Lists all hits, for which it waits and reads their number. With `max_hits` it waits for nothing, and lists at most
/// so many; `total` is still the number of all. Patterns are int32, and the rest int64.
Hits<Array> search(const Array& data, const Patterns& patterns, const Offsets& offsets = {},
                   std::optional<std::int64_t> max_hits = {});

/// Offsets as int64. A line's end is that of its text, before the LF.
struct Lines {
  Array start;
  Array end;
};

/// The lines of a text that have a match. The last needs no LF.
Lines grep(const Array& text, const LineMatcher& matcher);

/// Where a chunk lies in one long message. Chunks overlap as those of a Searcher do.
struct ChunkPlace {
  std::int64_t position = 0;  ///< Of the chunk's first byte.
  /// What the chunk before left. With none, the message starts with this chunk.
  std::optional<Array> state{};
  /// Whether the message ends with it.
  bool is_last = true;
};

/// What a chunk gives.
struct ChunkHits {
  Hits<Array> hits;
  Array state;  ///< For the next chunk, on any device. It is uint64, and empty after the last.
};

/// search() of one chunk, with offsets that count from the start of its message.
ChunkHits search_chunk(const Array& chunk, const Patterns& patterns, const ChunkPlace& place,
                       std::optional<std::int64_t> max_hits = {});

}  // namespace treadle::bytes
