#pragma once

#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// How a tile waits for an earlier one.
enum class Waiting : std::uint8_t {
  Spin,      ///< Until it publishes, which needs forward progress.
  Bounded,   ///< For a while, and then it does that tile's part itself.
  Withheld,  ///< The same, and two tiles in five never publish.
};

/// The table through which each tile of a single-pass scan learns the combination of all tiles before it.
///
/// It is a decoupled look-back (Merrill and Garland) over a Fenwick tree of radix 32. Every tile combines the same
/// totals in the same order whichever tiles finish first, so floats get the same bits on every run.
///
/// Each tile publishes one node. If k is the number of trailing zeros of `tile + 1` in base 32, the node is the
/// combination of the 32^k tiles that end with this one. Each base-32 digit of `tile` says how many nodes of that level
/// lie in its prefix. For example, tile 67 has the digits (2, 3): it combines the level-1 nodes of tiles 31 and 63 with
/// the level-0 nodes of tiles 64, 65 and 66. A node depends only on nodes of lower levels, so no chain of waits is
/// longer than the number of levels.
///
/// Without forward progress, a tile that has waited too long for a node computes and publishes it, with the same bits
/// that its owner would (after Smith, Levien and Owens). Every word of a node carries its own "written" bit, so relaxed
/// 32-bit atomics suffice.
class LookBack {
 public:
  /// Allocates the table and clears as much of it as `count` needs.
  LookBack(Stream& stream, const Count& count, std::uint64_t tile_size, std::vector<DType> types, Waiting waiting);

  void add_to(KernelCall& call) const { call.with(words_, types_, waiting_); }

  /// Numbers tiles in the order that they start, so that a tile only ever waits for one that is running.
  Value<UIndex> claim_tile() const;

  /// Publishes the tile's node and gives what comes before the tile. `recompute` gives an earlier tile's total.
  Tuple exchange(const Value<UIndex>& tile, const Tuple& total, const Tuple& identity, const Combine& combine,
                 const std::function<Tuple(const Value<UIndex>&)>& recompute) const;

 private:
  class Walk;
  struct Node {
    Value<bool> written;
    Tuple values;
  };

  Value<UIndex> first_word(const Value<std::uint32_t>& tile) const { return (cast<UIndex>(tile) + 1) * tile_words_; }
  void publish(const Value<std::uint32_t>& tile, const Tuple& values) const;
  Node read(const Value<std::uint32_t>& tile) const;

  std::vector<DType> types_;
  Waiting waiting_;
  unsigned value_words_ = 0;
  unsigned node_words_;
  unsigned tile_words_;
  Buffer<std::uint32_t> words_;  ///< The tile counter, padded like a tile, and then each tile's node.
};

}  // namespace treadle::primitives
