#pragma once

#include "treadle/primitives/sort.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// The passes of one sort. Each counts every tile's digits, scans the counts into destinations, and moves the items
/// there. No tile waits for another, so the same three steps serve every device and any count.
class RadixPasses {
 public:
  RadixPasses(Stream& stream, const Count& count, const std::vector<DType>& types, const SortOptions& options);

  /// Moves the items in the order of `bits` bits of their keys from `shift`. There is one writer, or one for each of an
  /// item's values, which are then written one after another.
  void run(const Function& reader, const std::vector<Function>& writers, unsigned shift, unsigned bits);

 private:
  struct Digit {
    Param shift;
    Param mask;
    bool descending;

    void add_to(KernelCall& call) const { call.with(shift, mask, descending); }
    Value<std::uint32_t> of(const Value<>& key) const;
  };

  /// Where a digit's entry for this workgroup's tile is: all tiles of one digit come before the next digit.
  Value<Index> entry_of(const Value<>& digit) const;
  void count_digits(const Function& reader, const Digit& digit);
  void move_in_sequence(const Function& reader, const std::vector<Function>& writers, const Digit& digit) const;
  void move_tile(const Function& reader, const std::vector<Function>& writers, const Digit& digit) const;

  Stream& stream_;
  Count count_;
  bool descending_;
  TileShape shape_;
  Buffer<std::uint32_t> counts_;
  Buffer<> destinations_;
  std::optional<Buffer<std::uint64_t>> entries_;  ///< How many are in use, if the count is on the device.
};

}  // namespace treadle::primitives
