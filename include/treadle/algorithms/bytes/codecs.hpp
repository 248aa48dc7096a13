// docs/reference/bytes.md says what each codec writes and accepts.
#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// A codec in one direction.
struct Coding {
  /// "base64", "base64url", "base32", "hex", "percent" or "backslash-u".
  std::string codec;
  bool decodes = false;
  /// For encoding by the first four: the characters in a line, or 0 for no line ends.
  std::uint32_t wrap = 0;
  /// Whether encoding by base64, base64url or base32 fills the last group with `=`.
  bool pads = true;
};

/// A batch after encoding or decoding, as buffers or as arrays.
template <class Bytes, class Offsets = Bytes, class Faults = Bytes>
struct Transcoded {
  Bytes data;
  Offsets offsets;  ///< Of the messages in `data`.
  /// For each message, the offset in it of its first bad byte, or -1. A bad message's bytes are unspecified.
  Faults first_bad;
};
using TranscodedBuffers = Transcoded<Buffer<std::uint8_t>, Buffer<std::uint64_t>, Buffer<std::int64_t>>;

/// The room for what `messages` messages of `bytes` in all may become. Throws ArgumentError if there is no such coding.
std::uint64_t transcoded_room(const Coding& coding, std::uint64_t bytes, std::uint64_t messages);

/// `results.data` has transcoded_room() and starts at a multiple of 4 bytes.
void transcode(Stream& stream, const Messages& messages, const Coding& coding, const TranscodedBuffers& results);

/// For each message, the offset in it of the first sequence that is not well-formed UTF-8, or -1.
void validate_utf8(Stream& stream, const Messages& messages, const Buffer<std::int64_t>& first_bad);

}  // namespace treadle::bytes
