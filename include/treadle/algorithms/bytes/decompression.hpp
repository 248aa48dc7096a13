// Decompresses each message of a batch. docs/reference/decompression.md says what each format
// accepts.
//
// The formats are "gzip", "zlib", "deflate", "zstd", "snappy", "snappy-framed", "lz4" and "lz4-block". A long message
// takes several launches, so these functions wait for the stream.
#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// Why a message did not decompress. fault_text() describes each.
enum class Fault : std::uint8_t {
  None,             ///< The message is sound.
  Truncated,        ///< It ends too early, or is empty.
  BadHeader,        ///< A magic number, method, version or reserved bit is wrong.
  NeedsDictionary,  ///< It has a preset one, which is not supported.
  BadBlock,         ///< A block's type or size is wrong.
  BadCode,          ///< Code lengths make no Huffman or FSE code, or a symbol may not occur.
  BadDistance,      ///< A match starts outside the earlier output.
  BadChecksum,      ///< Of a header, a block or the content.
  WrongSize,        ///< The output is not of the size that the message or the caller states.
  TooLarge,         ///< The output passes `max_size`.
  TrailingBytes,    ///< Other bytes follow the stream, whose output is whole and verified.
};

/// What is wrong with a message that has this fault, such as "it ends too early".
std::string_view fault_text(Fault fault);

/// Throws ArgumentError if there is no such format.
void require_compression_format(std::string_view format);

/// Where each message's output goes.
struct OutputPlaces {
  Buffer<std::uint64_t> offsets;  ///< One more than there are messages. The last is the size of all output.
  Buffer<std::uint8_t> faults;    ///< A Fault for each message, as far as is known.
};

/// Finds each message's size by decoding it without output or checksums. One of more than `max_size` bytes gets no
/// room.
void measure_output(Stream& stream, const Messages& messages, std::string_view format, std::uint64_t max_size,
                    const OutputPlaces& places);

/// The same from sizes that the caller knows: an integer for each message, or one for all.
void place_output(Stream& stream, const Buffer<>& sizes, std::uint64_t max_size, const OutputPlaces& places);

/// A batch's output, as buffers or as arrays. A bad message spoils no other.
template <class Bytes, class Offsets = Bytes, class Positions = Bytes>
struct Decompressed {
  /// A message with a fault has what was decoded before the fault was noticed, and then unspecified bytes.
  Bytes data;
  Offsets offsets;     ///< Of the messages in `data`.
  Bytes faults;        ///< A Fault for each message.
  Positions consumed;  ///< How many of each message's bytes were read.
};
using DecompressedBuffers = Decompressed<Buffer<std::uint8_t>, Buffer<std::uint64_t>, Buffer<std::int64_t>>;

/// `results.offsets` and `results.faults` start as OutputPlaces. `results.data` holds all output, and its start and
/// size are multiples of 4 bytes.
void decompress(Stream& stream, const Messages& messages, std::string_view format, const DecompressedBuffers& results);

}  // namespace treadle::bytes
