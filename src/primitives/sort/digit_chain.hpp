#pragma once

#include "primitives/sort/radix_digit.hpp"
#include "treadle/primitives/tile_shape.hpp"

namespace treadle::primitives {

/// Where each tile's items of each digit go, found while the pass runs (Adinets and Merrill's Onesweep). One read of
/// the keys gives every pass's totals, and a tile looks back at earlier tiles for the rest, a thread for each digit.
class DigitChain {
 public:
  /// Tiles wait for each other, and a count shares its word with two bits of status.
  static bool suits(const DeviceProperties& device, const Count& count, const TileShape& shape) {
    return device.forward_progress && count.capacity() < 1 << 30 && shape.threads >= digit_values;
  }

  /// Counts the digits of all passes.
  DigitChain(Stream& stream, const Count& count, const TileShape& shape, const Function& reader,
             const std::vector<RadixDigit>& digits);

  void prepare(unsigned pass) { pass_ = Param(pass); }

  void add_to(KernelCall& call) const { call.with(totals_, states_, pass_); }

  /// Numbers tiles in the order that they start, so that a tile only ever waits for one that is running.
  Value<UIndex> claim_tile() const;
  /// Tells later tiles how many items have each digit, given the position of each digit's first in the sorted tile.
  /// Gives the count for the thread's own digit, which is its local_index().
  Value<> publish_counts(const Value<UIndex>& tile, const In<>& firsts, std::uint64_t tile_size) const;
  /// Replaces each of `firsts` by what turns a position into a destination. The whole workgroup calls it.
  void find_bases(const WorkgroupShape& workgroup, const Value<UIndex>& tile, const Value<>& count,
                  const InOut<>& firsts) const;

 private:
  /// Every word ends a pass as a Prefix, which the next pass sees as Unwritten, so one clearing serves all passes.
  enum class Status : std::uint8_t { Unwritten, Total, Prefix };

  Value<std::uint32_t> bits_of(Status status) const;
  void publish(const Value<UIndex>& tile, Status status, const Value<std::uint32_t>& count) const;
  Value<std::uint32_t> look_back(const Value<UIndex>& tile) const;

  Buffer<std::uint32_t> totals_;  ///< For each pass, its digits' totals and then its tile counter.
  Buffer<std::uint32_t> states_;  ///< For each tile, a word for each digit.
  Param pass_{0U};
};

}  // namespace treadle::primitives
