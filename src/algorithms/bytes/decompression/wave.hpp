#pragma once

#include "algorithms/bytes/decompression/copy_queue.hpp"
#include "algorithms/bytes/pieces.hpp"

namespace treadle::bytes::decompression {

enum class Format : std::uint8_t { Gzip, Zlib, Deflate, Zstd, Snappy, SnappyFramed, Lz4, Lz4Block };

/// Throws ArgumentError if there is none of that name.
Format format_named(std::string_view name);

/// A message's decoder when it is done.
struct Outcome {
  Value<UIndex> message;
  Word fault;
  Value<std::uint64_t> consumed;
  Value<std::uint64_t> output_at;
  Word held_bytes;
};

/// As many consecutive messages as share one set of records and tables, which bounds the scratch of any batch.
class Wave {
 public:
  /// Calls `work` with each wave, the last first: a message's first word is then stored before an earlier message's
  /// last bytes are merged into it.
  static void for_each(Stream& stream, const Messages& messages, Format format,
                       const std::function<void(const Wave&)>& work);

  /// Runs each decoder to its end. A message's output goes to its `offsets` in `data`.
  void decode(const Buffer<std::uint8_t>& data, const Buffer<std::uint64_t>& offsets) const;
  /// The same with no output, of which each may count `max_size` bytes from 0.
  void measure(std::uint64_t max_size) const;

  std::uint64_t size() const { return size_; }
  void add_to(KernelCall& call) const { call.with(messages_.offsets(), records_, first_); }
  /// In a kernel with a thread a message: its outcome. It ends the other threads.
  Outcome outcome() const;

 private:
  Wave(Stream& stream, const Messages& messages, Format format);

  void start(const std::optional<Buffer<std::uint64_t>>& offsets, std::uint64_t output_size) const;
  void run(const std::optional<Buffer<std::uint8_t>>& data, std::uint64_t output_size) const;
  void trace_decoder(Progress& progress, const std::optional<Buffer<>>& output,
                     const std::optional<CopyQueue>& queue) const;
  std::uint32_t threads() const;
  /// Whether the decoders keep tables in shared memory.
  bool shares_tables() const;
  /// The scratch for one message's tables.
  unsigned table_words() const;

  Stream& stream_;
  const Messages& messages_;
  Format format_;
  bool on_cpu_;
  std::uint64_t size_;
  Param first_ = Param::uindex(0);
  Buffer<std::uint64_t> records_;
  std::optional<Buffer<std::uint32_t>> tables_;
  std::optional<Buffer<std::uint32_t>> remainders_;
};

}  // namespace treadle::bytes::decompression
