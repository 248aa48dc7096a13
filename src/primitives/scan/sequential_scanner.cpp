#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "primitives/scan/block_scan.hpp"
#include "primitives/scan/tile_scanner.hpp"
#include "treadle/primitives/tile.hpp"

namespace treadle::primitives {
namespace {

/// One thread goes through a tile that fits the cache twice: for its total, and then to write.
class SequentialScanner : public TileScanner {
 public:
  SequentialScanner(const ScanJob& job, std::uint64_t tile_size) : job_(job), tile_size_(tile_size) {}

  Tuple scan(const Value<UIndex>& tile) override {
    tile_ = tile;
    return total_of(tile);
  }

  Tuple total_of(const Value<UIndex>& tile) override {
    if (uses_vectors_ && job_.op.commutes)
      return fold_in_sequence(job_.op, job_.reader, tile * tile_size_, end_of(tile));
    const bool exact = std::ranges::none_of(job_.op.identity, is_float, &Scalar::type);
    if (job_.flags == Flags::Segments && job_.flags_last() && exact) return total_of_runs(tile);
    return walk(tile, constants(job_.identity()), [](const Value<>&, const Tuple&, const Tuple&) {});
  }

  void write(const Tuple& prefix) override {
    if (uses_vectors_)
      return scan_in_blocks(job_.op, job_.reader, job_.writer, job_.inclusive, tile_ * tile_size_, end_of(tile_),
                            prefix);
    if (job_.compacts && job_.flags == Flags::Count && job_.op.identity.empty()) return write_flagged(prefix);
    walk(tile_, prefix, [&](const Value<>& index, const Tuple& item, const Tuple& before) {
      const Tuple values = job_.writer_values(item, before);
      if (!job_.compacts) return void(job_.writer(joined({index, index}, values)));
      if_(item.back(), [&] { job_.writer(joined({cast<UIndex>(before.back()), index}, values)); });
    });
  }

 private:
  using Visit = std::function<void(const Value<>& index, const Tuple& item, const Tuple& before)>;

  Value<UIndex> end_of(const Value<UIndex>& tile) const { return minimum((tile + 1) * tile_size_, extent<UIndex>()); }

  /// Visits the tile's items with the state before each, and gives the state after the last. A long running sum of
  /// floats would swamp its items, so those start afresh in each short block.
  Tuple walk(const Value<UIndex>& tile, const Tuple& prefix, const Visit& visit) const {
    const bool in_blocks = std::ranges::any_of(types_of(prefix), is_float);
    const std::uint64_t block_size = in_blocks ? std::min<std::uint64_t>(tile_size_, 128) : tile_size_;
    const Tuple identity = constants(job_.identity());
    TupleVar blocks(identity);
    for_({0, cast<UIndex>(tile_size_ / block_size), 1, Unroll::Never}, [&](const Value<UIndex>& block) {
      const Tuple base = job_.combine(prefix, blocks.get());
      TupleVar running(in_blocks ? identity : base);
      for_each_in_tile(block_size, tile * (tile_size_ / block_size) + block, [&](const Value<>& index) {
        const Tuple item = item_at(index);
        visit(index, item, in_blocks ? job_.combine(base, running.get()) : running.get());
        running.set(job_.advance(running.get(), item));
      });
      blocks.set(in_blocks ? job_.combine(blocks.get(), running.get()) : running.get());
    });
    return in_blocks ? job_.combine(prefix, blocks.get()) : blocks.get();
  }

  // A branch on each flag would often be mispredicted, so the places of a block's flags are listed first, without one.
  void write_flagged(const Tuple& prefix) const {
    const std::uint64_t block_size = std::min<std::uint64_t>(tile_size_, 1024);
    const InOut<> flags = Local<>(DType::U32, block_size).unchecked();
    const InOut<> places = Local<>(DType::U32, block_size).unchecked();
    Var<UIndex> rank(cast<UIndex>(prefix.back()));
    for_({tile_ * tile_size_, end_of(tile_), block_size}, [&](const Value<UIndex>& first) {
      const Value<UIndex> count = minimum(end_of(tile_) - first, block_size);
      count_to(count, [&](const Value<>& k) { flags.store(k, cast<std::uint32_t>(item_at(first + k).back())); });
      Var<std::uint32_t> listed(0);
      count_to(count, [&](const Value<>& k) {
        places.store(listed.get(), cast<std::uint32_t>(k));
        listed += flags[k];
      });
      const Value<UIndex> first_rank = rank;
      count_to(cast<UIndex>(listed.get()), [&](const Value<>& k) {
        const Value<UIndex> index = first + cast<UIndex>(places[k]);
        job_.writer(joined({first_rank + k, index}, job_.writer_values(item_at(index), prefix)));
      });
      rank += cast<UIndex>(listed.get());
    });
  }

  // Only the items after the last flag are left in the state, and the loop that finds that flag vectorises.
  Tuple total_of_runs(const Value<UIndex>& tile) const {
    const Value<UIndex> start = tile * tile_size_;
    const Value<UIndex> end = minimum(start + tile_size_, extent<UIndex>() - 1);
    Var<std::uint32_t> flags(cast<std::uint32_t>(end != start + tile_size_));
    Var<std::uint32_t> closed(0);
    Var<std::uint32_t> seen(0);
    for_(start, end, [&](const Value<>& index) {
      const Tuple earlier = job_.reader({index});
      const Value<bool> differs = !job_.neighbour->together(joined(earlier, job_.reader({index + 1})))[0];
      seen += 1;
      flags += cast<std::uint32_t>(differs);
      closed = maximum(closed, select(differs, seen, 0));
    });
    TupleVar open(constants(job_.op.identity));
    for_(start + closed, end, [&](const Value<>& index) {
      open.set(job_.op(open.get(), sublist(job_.reader({index}), 0, job_.op.identity.size())));
    });
    return joined(open.get(), {cast(flags, job_.rank_type())});
  }

  Tuple item_at(const Value<>& index) const {
    Tuple item = job_.flagged({job_.reader({index})}, index)[0];
    if (job_.flags_last()) item.back() = item.back() || index == extent<UIndex>() - 1;
    return item;
  }

  const ScanJob& job_;
  std::uint64_t tile_size_;
  bool uses_vectors_ = !job_.has_flags() && !job_.compacts && suits_block_scan(job_.op);
  Value<UIndex> tile_;
};

}  // namespace

std::unique_ptr<TileScanner> make_sequential_scanner(const ScanJob& job, std::uint64_t tile_size) {
  return std::make_unique<SequentialScanner>(job, tile_size);
}

}  // namespace treadle::primitives
