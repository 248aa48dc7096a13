// All threads together move the items into buckets, and then each bucket is a segment for one thread.
#include "primitives/cpu_sort/cpu_sort.hpp"

#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/cpu_sort/distribution.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

/// Each tile adds up the counts of all tiles, so there are few, and each is much larger than its table.
constexpr std::uint64_t most_tiles = 64;
constexpr std::uint64_t least_tile = 1 << 13;
constexpr unsigned samples = 128;

class FirstMove {
 public:
  FirstMove(const Device& device, const Source& items, const KeyOrder& order)
      : reader_(items.reader()),
        count_(items.count()),
        keys_(items.types()[0], order),
        tiles_(std::clamp<std::uint64_t>(items.count().capacity() / least_tile, 1,
                                         std::min(2 * core_count(device.properties()), most_tiles))),
        counts_(device,
                tiles_ * std::min<std::uint64_t>(items.count().capacity() + 64, 1 << Distribution::most_cell_bits)) {}

  void add_to(KernelCall& call) const { call.with(reader_, count_, keys_, counts_); }

  void count(Stream& stream) const {
    KernelCall("sort_count_cells").with(*this).launch(stream, tiles_, {1}, [&] {
      const Part part = own_part();
      part.distribution.count(part.begin, part.end);
      count_to(part.cells, [&](const Value<UIndex>& cell) {
        counts_.view().unchecked().store(workgroup_index<UIndex>() * part.cells + cell,
                                         part.distribution.counts()[cell]);
      });
    });
  }

  /// Buckets past the last that it makes are empty.
  void move(Stream& stream, const std::vector<Buffer<>>& to, const Buffer<std::uint32_t>& offsets) const {
    KernelCall("sort_distribute").with(*this, to, offsets).launch(stream, tiles_, {1}, [&] {
      const Part part = own_part();
      const Distribution& distribution = part.distribution;
      add_up_counts(part, extent<UIndex>());
      const Value<UIndex> buckets = distribution.plan(cast<std::uint32_t>(count_.get()));
      if_(workgroup_index<UIndex>() == 0, [&] {
        count_to(offsets.view().size(), [&](const Value<UIndex>& k) {
          offsets.view().unchecked().store(k, distribution.start_of(minimum(k, buckets)));
        });
      }).else_([&] {
        add_up_counts(part, workgroup_index<UIndex>());
        count_to(part.cells, [&](const Value<UIndex>& cell) { distribution.skip(cell, distribution.counts()[cell]); });
      });
      distribution.move(part.begin, part.end, [&](const Value<UIndex>& index, const Value<UIndex>& place) {
        store_item(to, place, reader_({index}));
      });
    });
  }

 private:
  struct Part {
    Value<UIndex> begin;
    Value<UIndex> end;
    Value<UIndex> cells;
    Distribution distribution;
  };

  Value<> key_at(const Value<UIndex>& index) const { return keys_.of(reader_({index})[0]); }

  /// Bounds only balance the buckets, so a sample of the finite keys will do. They are widened by 1, so that keys
  /// outside them do not join a bucket that would otherwise be all one key.
  KeyBounds sampled_bounds(const Value<UIndex>& size) const {
    const Value<> greatest(Scalar(keys_.key_type(), low_bits(bits_of(keys_.key_type()))));
    Var<> low(greatest);
    Var<> high(cast(0, keys_.key_type()));
    const Value<UIndex> taken = minimum(size, samples);
    // An odd step does not keep to one column of a matrix whose width is a power of two.
    const Value<UIndex> step = (maximum(size / samples, 1) - 1) | 1;
    count_to(taken, [&](const Value<UIndex>& k) {
      Value<> key = key_at(k * step);
      if (keys_.are_logarithmic()) {
        const std::uint64_t finite = keys_.infinity() - 2;
        key = select(key - (keys_.zero() - finite) > 2 * finite, keys_.zero(), key);
      }
      low = minimum(low.get(), key);
      high = maximum(high.get(), key);
    });
    return {maximum(minimum(low.get(), high.get()), 1) - 1, minimum(high.get(), greatest - 1) + 1};
  }

  Part own_part() const {
    const Value<UIndex> size = count_.get();
    const KeyBounds bounds = sampled_bounds(size);
    const KeyCells cells(keys_, bounds, Distribution::cell_bits(cast<std::uint32_t>(size)), true);
    const auto cell_of = [this, cells, bounds](const Value<UIndex>& index) {
      return cells.of(minimum(maximum(key_at(index), bounds.low), bounds.high));
    };
    const Value<UIndex> share = ceil_div(size, extent<UIndex>());
    const Value<UIndex> begin = minimum(workgroup_index<UIndex>() * share, size);
    return {begin, minimum(begin + share, size), cells.count(), {cells.count(), cell_of}};
  }

  /// Puts the sums over the first tiles in the distribution's counts.
  void add_up_counts(const Part& part, const Value<UIndex>& tiles) const {
    const InOut<std::uint32_t>& sums = part.distribution.counts();
    count_to(part.cells, [&](const Value<UIndex>& cell) { sums.store(cell, 0); });
    count_to(tiles, [&](const Value<UIndex>& tile) {
      count_to(part.cells, [&](const Value<UIndex>& cell) {
        sums.store(cell, sums[cell] + counts_.view().unchecked()[tile * part.cells + cell]);
      });
    });
  }

  Function reader_;
  CountArgument count_;
  SortKeys keys_;
  std::uint64_t tiles_;
  Buffer<std::uint32_t> counts_;  ///< A row of cells for each tile.
};

}  // namespace

void sort_by_distribution(Stream& stream, const Source& items, const SortMemory& memory, const KeyOrder& order) {
  const std::uint64_t capacity = items.count().capacity();
  if (capacity == 0) return;
  if (capacity <= least_tile) return sort_on_one_thread(stream, items, memory, order);
  const Buffer<std::uint32_t> offsets(stream.device(), Distribution::buckets_at_most(capacity) + 1);
  const FirstMove first(stream.device(), items, order);
  first.count(stream);
  first.move(stream, memory.spare, offsets);
  sort_each_on_one_thread(stream, Source::zip(memory.spare).reader(), items.count(), {"sort", offsets, items.count()},
                          ~0U, memory, order);
}

}  // namespace treadle::primitives
