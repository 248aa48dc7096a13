// The reading that stats, hash and search share. One thread reads, another uploads, and the caller computes, each on a
// chunk of its own.
#pragma once

#include <atomic>
#include <future>

#include "feed/channel.hpp"
#include "feed/chunk.hpp"
#include "io/input.hpp"
#include "io/thread_pool.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::cli {

struct FeedOptions {
  std::vector<std::string> paths;
  bool walks_folders = true;
  std::optional<std::string> device;
  std::uint64_t chunk_bytes = 32 << 20;
  /// Each part of a long file starts with so many of the last bytes of the part before.
  std::uint64_t overlap = 0;
  /// Whether the file that standard output goes to is refused as an input.
  bool refuses_output = true;
  /// Left out of each file that starts with it.
  std::string skipped_start;
  /// Without these, a file is its bytes.
  std::optional<DecodingOptions> decoding;
};

/// Without a C compiler there is no such device, and the best of the others serves.
Device cpu_or_best();

/// What the options or TREADLE_DEVICE give, or else "auto".
std::string device_name(const FeedOptions& options);

/// The device of that name. For "auto" it is the CPU, unless that would take longer than
/// opening a GPU does. `core_speed` is about the bytes a second that one core does; work that no GPU helps has none.
Device device_for(const FeedOptions& options, std::optional<double> core_speed);

class Feed {
 public:
  Feed(FeedOptions options, const Device& device);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  /// The next chunk, which lasts until the next call, or null. Reports its failures on standard error.
  /// Every part of a long file but its last has chunk_bytes, and that one has more than the overlap or a failure.
  const Chunk* next();
  /// The part of the current chunk's file that next() will give, if that has been read and uploaded already, or null.
  const Chunk* following_part();
  /// Gives no more parts of the current chunk's file.
  void skip_file() { skipped_ = files_given_; }
  bool has_failed() const { return has_failed_; }

 private:
  void read_all();
  void begin_file(Input& input, ChunkFile& file) const;
  void read_file(const ChunkFile& file);
  void fill(Input& input);
  /// Sends the open chunk on, if it has a file, and opens one that starts with `kept`.
  void send(std::span<const std::uint8_t> kept = {});
  void upload_all();
  const Chunk* take();

  FeedOptions options_;
  Stream uploads_;
  Channel<std::shared_ptr<std::byte>> spare_;
  Channel<Chunk> read_;
  Channel<Chunk> uploaded_;
  std::atomic<std::uint64_t> skipped_ = 0;  ///< A file's number, from 1.
  std::atomic<bool> is_stopping_ = false;

  // The reading thread's own.
  Chunk open_;
  unsigned blocks_ = 0;
  std::uint64_t files_read_ = 0;
  std::optional<ThreadPool> pool_;

  // The caller's own.
  std::optional<Chunk> given_;
  std::optional<Chunk> following_;
  std::uint64_t files_given_ = 0;
  bool has_failed_ = false;

  std::future<void> reader_;
  std::future<void> uploader_;
};

}  // namespace treadle::cli
