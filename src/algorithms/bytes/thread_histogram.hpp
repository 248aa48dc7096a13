#pragma once

#include "algorithms/bytes/byte_range.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::bytes {

/// The counts of the 256 byte values, one set for each thread of a workgroup, packed into shared memory so that no two
/// threads of a subgroup meet in a bank.
///
/// One value may be counted 2^counter_bits times if nothing else is counted then: the carry that spills into the next
/// counter is borrowed back by the next remove().
class ThreadHistogram {
 public:
  /// `counter_bits` is 8, 16 or 32. All counts start at 0.
  ThreadHistogram(std::uint32_t threads, unsigned counter_bits);

  /// The bits for a histogram that never holds more than `most` bytes. Packing pays only where threads compete for
  /// room.
  static unsigned bits_for(const DeviceProperties& device, std::uint64_t most);
  /// The threads of a workgroup that suit the device's shared memory.
  static std::uint32_t threads_for(const DeviceProperties& device, unsigned counter_bits);

  /// Gives the count before.
  Value<std::uint32_t> add(const Byte& byte, const Operand& times = 1) const;
  /// Gives the count after.
  Value<std::uint32_t> remove(const Byte& byte) const;
  Value<std::uint32_t> operator[](const Byte& byte) const;

 private:
  Value<std::uint32_t> word_of(const Byte& byte) const;
  Value<std::uint32_t> shift_of(const Byte& byte) const;
  Value<std::uint32_t> count_in(const Value<std::uint32_t>& word, const Byte& byte) const;

  std::uint32_t threads_;
  unsigned counter_bits_;
  InOut<std::uint32_t> words_;
};

}  // namespace treadle::bytes
