// Decompression of arrays of uint8 with one axis. docs/reference/decompression.md is its manual.
#pragma once

#include "treadle/algorithms/bytes/decompression.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::bytes {

/// Sizes are in bytes. The two limits keep a small input from claiming all memory.
struct DecompressOptions {
  /// The size of each message's output, or one size for all. Without them each message is decoded twice.
  std::optional<Array> sizes{};
  /// A message whose output is larger has Fault::TooLarge, and takes no memory.
  std::uint64_t max_size = 1 << 30;
  /// If all output together is larger, the call throws ArgumentError before it allocates any. The default is 4 GiB, or
  /// `max_size` if that is more.
  std::optional<std::uint64_t> max_total{};
};

/// Decompresses each message, and waits for the size of the output. A bad message shows only in `faults`. Offsets are
/// int64.
Decompressed<Array> try_decompress(const Array& data, std::string_view format, const Offsets& offsets = {},
                                   const DecompressOptions& options = {});
/// The same, but it throws ArgumentError with the first bad message and its fault.
Decompressed<Array> decompress_checked(const Array& data, std::string_view format, const Offsets& offsets = {},
                                       const DecompressOptions& options = {});
/// The output of one message.
Array decompress(const Array& data, std::string_view format);

}  // namespace treadle::bytes
