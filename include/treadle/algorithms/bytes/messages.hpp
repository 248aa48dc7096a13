#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::bytes {

/// A batch of byte strings that lie end to end. Message m is the bytes from offsets[m] to below offsets[m + 1].
class Messages {
 public:
  /// The offsets are integers that ascend from 0 to the number of bytes; if they do not, the stream's next read or wait
  /// throws ExecutionError. Without them the data is one message.
  Messages(Stream& stream, const Counted& data, const std::optional<Buffer<>>& offsets = {});
  Messages(Stream& stream, const Buffer<std::uint8_t>& data, const std::optional<Buffer<>>& offsets = {})
      : Messages(stream, Counted{data, data.size()}, offsets) {}

  /// The caller's own memory, with any room past a count on the device.
  const Buffer<std::uint8_t>& data() const { return data_; }
  /// One more than there are messages.
  const Buffer<std::uint64_t>& offsets() const { return offsets_; }
  std::uint64_t count() const { return offsets_.size() - 1; }

 private:
  Buffer<std::uint8_t> data_;
  Buffer<std::uint64_t> offsets_;
};

}  // namespace treadle::bytes
