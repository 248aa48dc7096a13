#pragma once

#include "primitives/sort/constant_digits.hpp"
#include "treadle/primitives/tile_shape.hpp"

namespace treadle::primitives {

/// Where each tile's items of each digit go, found by counting every tile before the pass and scanning the counts. No
/// tile waits for another, so this serves every device and any count.
class DigitTable {
 public:
  DigitTable(Stream& stream, const Count& count, const TileShape& shape, std::uint64_t item_bytes);

  void prepare(Stream& stream, const Function& reader, const RadixDigit& digit, const ConstantDigits& constant) const;

  void add_to(KernelCall& call) const { call.with(destinations_); }
  DType type() const { return destinations_.type(); }
  /// The place of the workgroup's first item with this digit.
  Value<> destination(const Value<>& digit) const { return destinations_.view().unchecked()[entry_of(digit)]; }

 private:
  /// All tiles of one digit come before the next digit.
  Value<UIndex> entry_of(const Value<>& digit) const;
  void count_tile(const Function& reader, const RadixDigit& digit) const;

  Count count_;
  TileShape shape_;
  Buffer<> destinations_;
  Buffer<> counts_;
  std::optional<Buffer<std::uint64_t>> entries_;  ///< How many are in use, if the count is on the device.
};

}  // namespace treadle::primitives
