#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// What `ent` reports. All are NaN for an empty message, except its entropy, which is 0.
template <class T>
struct Statistics {
  T entropy;     ///< In bits a byte.
  T chi_square;  ///< Against 256 equally likely values.
  T mean;        ///< Of the bytes as numbers from 0 to 255.
  T variance;    ///< Of the population.
  T standard_deviation;
  T serial_correlation;  ///< Of each byte with the next, and the last with the first. NaN if all are equal.
};

/// How often each value occurs in each message, as rows of 256.
void histogram(Stream& stream, const Messages& messages, const Buffer<std::uint64_t>& counts);

/// Each of `results` takes an f32 or f64 for each message. They are worked out from exact counts, which take 2 KiB of
/// scratch a message.
void statistics(Stream& stream, const Messages& messages, const Statistics<Buffer<>>& results);

/// The statistics of one message that comes in chunks of any size, on one device, without waiting.
class RunningStatistics {
 public:
  /// Starts with no bytes, on the stream's device.
  explicit RunningStatistics(Stream& stream);

  /// Appends a chunk to the message.
  void add(Stream& stream, const Buffer<std::uint8_t>& chunk);
  /// Of all the bytes so far. Each of `results` takes one f32 or f64.
  void get(Stream& stream, const Statistics<Buffer<>>& results) const;

 private:
  Buffer<std::uint64_t> tallies_;  ///< The exact counts, and then the first byte and the last.
  bool is_empty_ = true;
};

}  // namespace treadle::bytes
