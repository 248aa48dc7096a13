// Finds, for each pattern, every offset at which a match ends, with the leftmost start of a match that ends there.
#pragma once

#include "treadle/algorithms/bytes/messages.hpp"
#include "treadle/algorithms/bytes/patterns.hpp"

namespace treadle::bytes {

/// Hits in ascending order of (pattern, start, end). A match is the bytes from `start` to below `end`.
template <class Numbers, class Offsets = Numbers>
struct Hits {
  Numbers pattern;
  Offsets start;
  Offsets end;
  /// One number: how many hits there are. If that is above the room of the three lists, they were cut, and hold only
  /// some of the hits.
  Offsets total;
};
using HitBuffers = Hits<Buffer<std::int32_t>, Buffer<std::int64_t>>;

/// The most that the lists may hold.
constexpr std::uint64_t most_hits = (1ULL << 31) - 1;

/// New buffers with room for so many hits. With none, a search only counts.
HitBuffers hit_buffers(const Device& device, std::uint64_t room);

/// None of these changes which hits there are.
struct SearchOptions {
  /// The most that a thread takes: a power of two from 16 to 512. Less is more work in all, but ends sooner if the
  /// data is too short to keep a GPU busy.
  std::uint32_t piece_bytes = 512;
  /// The most that a launch takes.
  std::uint64_t window_bytes = 1ULL << 30;
  /// If not, the hits are listed in no stated order, which saves a sort.
  bool sorts = true;
};

/// No match leaves its message, and anchors match at each message's ends. Offsets count from the start of the data.
void search(Stream& stream, const Messages& messages, const Patterns& patterns, const HitBuffers& hits,
            const SearchOptions& options = {});

/// Searches one message that comes in chunks, on one device. Each hit is reported once, however long its match.
///
/// It is a value. To take a chunk again after its list was cut, with more room or a shorter chunk, go on from a copy
/// that was made before it.
class Searcher {
 public:
  /// Starts a message at position 0.
  explicit Searcher(Patterns patterns, const SearchOptions& options = {});

  /// Each chunk after the first starts with this many of the last bytes of the one before, so all but the last chunk
  /// are at least so long. It is a multiple of 16, and under 8 KiB.
  std::uint64_t overlap() const;
  /// Where in the message the next chunk starts.
  std::uint64_t position() const { return position_; }

  /// Offsets count from the start of the message. A hit ends within this chunk, and later than any that an earlier
  /// chunk gave; it may start before it. After the last chunk, the searcher is ready for a new message.
  void search(Stream& stream, const Buffer<std::uint8_t>& chunk, bool is_last, const HitBuffers& hits);

  /// Starts a new message, whose offsets count from `position`.
  void start_at(std::uint64_t position);

  /// How many numbers a saved state has. It is 0 if no pattern but a fixed string can match more than 512 bytes.
  std::uint64_t state_size() const;
  /// Writes what the next chunk needs to know of those before it. That is the same on every device, with any options
  /// and however the chunks were cut, so states can be compared.
  void save(Stream& stream, const Buffer<std::uint64_t>& state) const;
  /// Goes on where a searcher with the same patterns saved its state. `chunk` is the next one, at `position`; only its
  /// overlap is read, and it is still to be searched.
  void restore(Stream& stream, const Buffer<std::uint64_t>& state, std::uint64_t position,
               const Buffer<std::uint8_t>& chunk);

 private:
  Patterns patterns_;
  SearchOptions options_;
  std::uint64_t position_ = 0;
  /// For each set of automata, where the matches that are under way began. There is none before the first chunk.
  std::optional<std::vector<Buffer<std::uint64_t>>> under_way_;
};

}  // namespace treadle::bytes
