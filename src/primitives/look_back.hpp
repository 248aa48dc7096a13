#pragma once

#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// How a tile waits for an earlier one.
enum class Waiting : std::uint8_t {
  Spin,      ///< Until it answers, which needs forward progress.
  Bounded,   ///< For a while, and then it works out that tile's total itself.
  Withheld,  ///< The same, and half of the tiles never answer.
};

/// The chain through which each tile of a single pass learns the combination of all tiles before it (Merrill and
/// Garland's decoupled look-back, with the fallback of Smith, Levien and Owens).
///
/// A tile has a slot for its own total and one for its inclusive prefix, and writes each once. Every word of a slot
/// carries its own "written" bit, so relaxed 32-bit atomics suffice.
class LookBack {
 public:
  /// Allocates the chain and clears as much of it as `count` needs.
  LookBack(Stream& stream, const Count& count, std::uint64_t tile_size, std::vector<DType> types, Waiting waiting);

  void add_to(KernelCall& call) const { call.with(words_, types_, waiting_); }

  /// Numbers tiles in the order that they start, so that a tile only ever waits for one that is running.
  Value<Index> claim_tile() const;

  /// Publishes the tile's total and gives what comes before the tile. `recompute` gives an earlier tile's total.
  Tuple exchange(const Value<Index>& tile, const Tuple& total, const Tuple& identity, const Combine& combine,
                 const std::function<Tuple(const Value<Index>&)>& recompute) const;

 private:
  struct Slot {
    Value<bool> written;
    Tuple values;
  };
  enum class Which : std::uint8_t { Total, Prefix };

  Value<Index> first_word(const Value<Index>& tile) const { return (tile + 1) * tile_words_; }
  void publish(const Value<Index>& tile, Which which, const Tuple& values) const;
  Slot decode(const Tuple& words) const;
  std::array<Slot, 2> read_slots(const Value<Index>& tile) const;
  void walk_back(Var<Index>& unknown, TupleVar& prefix, const Tuple& identity, const Combine& combine) const;

  std::vector<DType> types_;
  Waiting waiting_;
  unsigned value_words_ = 0;
  unsigned slot_words_;
  unsigned tile_words_;
  Buffer<std::uint32_t> words_;  ///< The tile counter, padded like a tile, and then each tile's slots.
};

/// The workgroup's number, in the order in which workgroups started, from one of the counters.
Value<Index> claim_next(const Buffer<>& counters, const Operand& which);

}  // namespace treadle::primitives
