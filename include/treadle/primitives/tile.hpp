#pragma once

#include "treadle/lang/function.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/tile_shape.hpp"

namespace treadle {

/// The longest run in which no buffer of these functions moves more than 16 bytes, unless another needs more to fill
/// a word.
unsigned run_length(const std::vector<Function>& functions);

/// A workgroup's loads and stores of one tile of items, as one of its threads sees them. A stripe of neighbouring
/// threads takes a consecutive part of the tile, a run each in turn, so that every access of the stripe is one unbroken
/// range. With a stripe of 1 each thread has consecutive items.
class Tile {
 public:
  /// Tile `number` of the items below `end`, which holds at least one of them. `run` divides shape.items and `stripe`
  /// divides shape.threads.
  Tile(const TileShape& shape, unsigned run, unsigned stripe, const Value<UIndex>& number,
       const Value<UIndex>& end = extent<UIndex>());

  /// Whether all of its items are below the end. The whole workgroup agrees on that.
  const Value<bool>& is_whole() const { return is_whole_; }
  /// The index of the thread's item `k`.
  Value<UIndex> index(unsigned k) const { return first_ + (k / run_ * run_ * stripe_ + k % run_); }
  /// The index of the first item of one of the thread's runs.
  Value<UIndex> run_start(const Operand& run) const { return first_ + run.as(DType::U32) * (run_ * stripe_); }

  /// What `reader`, a function of the index, gives for one of the thread's runs of a whole tile.
  std::vector<Tuple> load_run(const Function& reader, const Operand& run) const;

  /// What it gives for all the thread's items. One past the end reads the last item again; `pad`, if given, is then
  /// called with those values and whether the item exists, and gives the values to use.
  std::vector<Tuple> load(const Function& reader,
                          const std::function<Tuple(const Tuple&, const Value<bool>&)>& pad = nullptr) const;

  /// Calls `writer` for each item below the end with its index, twice, and then its values.
  void store(const Function& writer, const std::vector<Tuple>& values) const;

 private:
  TileShape shape_;
  unsigned run_;
  unsigned stripe_;
  Value<UIndex> end_;
  Value<UIndex> first_;
  Value<bool> is_whole_;
};

/// For a workgroup of one thread: calls `body` with each index of the tile below the extent, in order.
void for_each_in_tile(std::uint64_t tile_size, const Value<UIndex>& number,
                      const std::function<void(const Value<>&)>& body);

}  // namespace treadle
