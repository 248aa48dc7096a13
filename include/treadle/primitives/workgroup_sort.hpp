// Stable ranking and sorting within a workgroup. All its threads must reach the same call.
#pragma once

#include "treadle/primitives/workgroup.hpp"

namespace treadle {

/// What one pass of a sort orders by.
inline constexpr unsigned digit_bits = 8;
inline constexpr unsigned digit_values = 1 << digit_bits;

/// An unsigned integer of the key's width that sorts as the key does in NumPy: -0 with 0, and every NaN last.
Value<> radix_of(const Value<>& key);

/// The stripe (see Tile) in which the collectives below take a tile's items, with runs of 1.
unsigned rank_stripe(const WorkgroupShape& shape);

/// The shared memory that workgroup_rank() takes.
std::uint64_t rank_shared_bytes(const WorkgroupShape& shape);

/// Gives each item's position when the tile is stably sorted by digit. `digit` gives the thread's item k's, below 256.
/// `on_digit`, if given, is called by one thread for each digit value with the position of its first item; what it
/// stores to shared memory is visible when the call returns. The workgroup's size is a multiple of 32.
Tuple workgroup_rank(const WorkgroupShape& shape, unsigned items, const std::function<Value<>(unsigned k)>& digit,
                     const std::function<void(const Value<>& digit, const Value<>& first)>& on_digit = nullptr);

/// Moves a tile's values between threads through shared memory, a word at a time.
class Exchange {
 public:
  /// Takes 4 bytes of shared memory for each of the `threads` * `items` positions.
  Exchange(std::uint32_t threads, unsigned items, const Where& where = Where::current());

  /// Sends each of the thread's values to its position in `to`, and gives those at the positions in `from`.
  Tuple operator()(const Tuple& values, const Tuple& to, const Tuple& from) const;

 private:
  InOut<std::uint32_t> words_;
};

/// Sorts a tile's items stably by bits `begin_bit` to `end_bit` of the radix_of() of their first value. They come and
/// go in stripes of rank_stripe().
std::vector<Tuple> workgroup_sort(const WorkgroupShape& shape, const std::vector<Tuple>& items, unsigned begin_bit,
                                  unsigned end_bit);

}  // namespace treadle
