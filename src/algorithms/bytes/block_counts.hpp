#pragma once

#include "algorithms/bytes/byte_range.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::bytes {

/// Running counts of each byte value at every block boundary of some data, from which the counts of any stretch of
/// whole blocks follow in constant time. They take half as much memory as the data.
class BlockCounts {
 public:
  static constexpr std::uint32_t block_bytes = 2048;

  BlockCounts(Stream& stream, const Buffer<std::uint8_t>& data);

  void add_to(KernelCall& call) const { call.with(running_, boundaries_); }

  /// In a kernel: how often `byte` occurs from block `first` below block `end`, modulo 2^32.
  Value<std::uint32_t> between(const Byte& byte, const Value<UIndex>& first, const Value<UIndex>& end) const;

 private:
  Param boundaries_;
  Buffer<std::uint32_t>
      running_;  ///< A row for each byte value. One scan runs through all rows; differences cancel that.
};

}  // namespace treadle::bytes
