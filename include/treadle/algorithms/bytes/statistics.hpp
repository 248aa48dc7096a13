#pragma once

#include "treadle/algorithms/bytes/messages.hpp"

namespace treadle::bytes {

/// What `ent` reports. All are NaN for an empty message, except its entropy, which is 0.
template <class T>
struct Statistics {
  T entropy;     ///< In bits a byte.
  T chi_square;  ///< Against 256 equally likely values.
  T mean;
  T variance;  ///< Of the population.
  T standard_deviation;
  T serial_correlation;  ///< Of each byte with the next, and the last with the first. NaN if all are equal.
};

/// How often each value occurs in each message, as rows of 256.
void histogram(Stream& stream, const Messages& messages, const Buffer<std::uint64_t>& counts);

/// Each of `results` takes an f32 or f64 for each message. They are worked out from exact counts, which take 2 KiB of
/// scratch a message.
void statistics(Stream& stream, const Messages& messages, const Statistics<Buffer<>>& results);

}  // namespace treadle::bytes
