#pragma once

#include <functional>
#include <future>

#include "feed/chunk.hpp"
#include "treadle/algorithms/bytes/search.hpp"

namespace treadle::cli {

struct Hit {
  std::uint64_t end;
  std::uint64_t start;
  std::uint32_t pattern;

  auto operator<=>(const Hit&) const = default;
};

/// Brings the hits of chunks to the host in bounded memory: where they are dense, it takes less data at a time.
class Scanner {
 public:
  /// Takes the next hits, in ascending order, and the offset up to which all have now been given. Gives whether to go
  /// on.
  using Receive = std::function<bool(std::span<const Hit> hits, std::uint64_t reached)>;

  Scanner(Stream& stream, const bytes::Patterns& patterns);

  std::uint64_t overlap() const { return fresh_.overlap(); }

  /// All the hits of a chunk of whole files, unless they are too many to hold.
  std::optional<std::vector<Hit>> scan_batch(const Chunk& chunk);
  /// Takes a file's bytes from `position` on. Unless that is 0, they overlap those of the call before. If
  /// the file's `following` part is given, another thread searches it while the last of these hits are received.
  void scan(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last, const Receive& receive,
            const Chunk* following = nullptr);
  /// The same, giving only the number of hits.
  std::uint64_t count(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last);

 private:
  struct Attempt {
    bytes::Searcher advanced;
    std::optional<std::vector<Hit>> hits;
  };

  /// The hits of the last search in any order, unless they lacked room.
  std::optional<std::vector<Hit>> listed();
  Attempt attempt(const Buffer<std::uint8_t>& data, bool is_last);
  /// Waits for the other thread, which has the use of all members until then, and gives what it found.
  std::optional<Attempt> join();

  Stream& stream_;
  bytes::Patterns patterns_;
  bytes::SearchOptions options_;
  bytes::Searcher fresh_;
  bytes::Searcher searcher_;
  bytes::HitBuffers hits_;
  std::uint64_t total_ = 0;  ///< Of the last search.
  std::future<Attempt> ahead_;
};

}  // namespace treadle::cli
