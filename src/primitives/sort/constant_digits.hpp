#pragma once

#include "primitives/sort/radix_digit.hpp"
#include "treadle/primitives/sort.hpp"

namespace treadle::primitives {

/// Lets a sort skip the passes whose digit is the same in every key, as the upper ones of most 64-bit integers are.
/// Only the device knows which they are, so they are skipped in pairs, which leave the items where they were.
class ConstantDigits {
 public:
  /// Reads the keys, if they are long enough for that to be worth it. The first `resting_passes` write to buffers that
  /// a later pass could read.
  ConstantDigits(Stream& stream, const Source& items, const std::vector<RadixDigit>& digits, unsigned resting_passes);

  void prepare(unsigned pass);
  void add_to(KernelCall& call) const;
  /// In a kernel: runs `body`, which may hold barriers, unless the pass is skipped.
  void unless_skipped(const Body& body) const;

 private:
  std::optional<Buffer<std::uint64_t>> varying_;  ///< The bits that differ between some two keys.
  std::vector<std::uint64_t> bits_of_pairs_;      ///< For each pass: those of its pair of passes, or 0 if it has none.
  Param pair_{std::uint64_t{0}};
};

}  // namespace treadle::primitives
