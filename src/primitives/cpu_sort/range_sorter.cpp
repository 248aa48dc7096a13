// One thread sorts ranges of the items, which it keeps on a stack. It distributes a long range into buckets, which go
// on the stack. A short one takes a lane of a network, which runs when all its lanes are taken.
//
// The network sorts words. Where the item is only a key of up to 32 bits, the word is that key. Otherwise it is the
// key's cell followed by the item's position, which is stable and costs the same for any type. Items that share a cell
// are then put in order by insertion or, if they are many, as another range, whose cells are narrower.
//
// A segment's items come from the reader, and those of any other range from the spare memory.
#include <bit>

#include "base/lists.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/cpu_sort/cpu_sort.hpp"
#include "primitives/cpu_sort/distribution.hpp"
#include "primitives/cpu_sort/lane_network.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

/// Past this the network no longer fits the first-level cache, and moving the items first is quicker.
constexpr std::uint32_t most_in_network = 2048;
constexpr std::uint32_t most_inserted = 12;
/// A range too long for the network has at least 2^8 cells, and its buckets have one cell or 1/256 of its items. Only
/// the first distribution may fail to narrow the keys.
constexpr std::uint32_t most_nested_distributions = 1 + 64 / 8 + 32 / 8;

class RangeSorter {
 public:
  using Word = Value<std::uint32_t>;

  using Reader = std::function<Tuple(const Value<UIndex>&)>;

  /// A segment of more than `longest_whole` items is distributed, even if it would fit the network.
  RangeSorter(Reader reader, const SortMemory& memory, const SortKeys& keys, std::uint32_t longest,
              std::optional<std::uint32_t> longest_whole = std::nullopt)
      : reader_(std::move(reader)), memory_(memory), keys_(keys), longest_(longest), longest_whole_(longest_whole) {}

  static Tuple item_in(const std::vector<Buffer<>>& columns, const Value<UIndex>& index) {
    return map_list(columns, [&](const Buffer<>& column) { return column.view().unchecked()[index]; });
  }

  /// `next_segment` calls push() or else sets the Var, which ends the work.
  void run(const std::function<void(Var<bool>&)>& next_segment) {
    Var<bool> is_last(false);
    loop_([&] {
      const Value<bool> is_segment = depth_ == 0;
      if_(is_segment && !is_last.get(), [&] { next_segment(is_last); });
      if_(depth_ == 0 && taken_ == 0 && is_last.get(), [] { break_(); });
      if_(depth_ != 0, [&] { start_range(is_segment); });
      if_(taken_ == LaneNetwork::lanes || (taken_ != 0 && depth_ == 0 && is_last.get()), [&] { finish_lanes(); });
    });
  }

  void push(const Value<UIndex>& begin, const Value<UIndex>& size) {
    stack_.store(depth_, begin);
    stack_.store(depth_ + 1, size);
    depth_ += 2;
  }

 private:
  /// What a lane's words are, if not a cell above that many bits of position.
  static constexpr std::uint32_t whole_keys = 32;

  Value<> key_at(const Value<UIndex>& index) const { return keys_.of(memory_.sorted[0].view().unchecked()[index]); }
  bool may_sort_whole_keys() const { return memory_.sorted.size() == 1 && keys_.are_reversible(); }

  // A loop for each column keeps the compiler's tests for overlap few enough to vectorise.
  static void copy(const std::vector<Buffer<>>& from, const std::vector<Buffer<>>& to, const Value<UIndex>& begin,
                   const Value<UIndex>& end) {
    for (std::size_t k = 0; k < from.size(); ++k) {
      for_(begin, end, [&](const Value<UIndex>& index) { store_item({to[k]}, index, item_in({from[k]}, index)); });
    }
  }

  void start_range(const Value<bool>& is_segment) {
    depth_ -= 2;
    const Value<UIndex> begin = stack_[depth_];
    const Value<UIndex> size = stack_[depth_ + 1];
    const Value<UIndex> end = begin + size;
    if_(is_segment, [&] {
      for_(begin, end, [&](const Value<UIndex>& index) { store_item(memory_.sorted, index, reader_(index)); });
    }).else_([&] { copy(memory_.spare, memory_.sorted, begin, end); });

    const Value<bool> fits =
        longest_whole_ ? size <= select(is_segment, Value<UIndex>(*longest_whole_), room_) : size <= room_;
    const Branch is_short = if_(fits, [&] { take_lane(begin, size, is_segment); });
    if (longest_ <= room_) return;
    is_short.else_([&] {
      if_keys_differ(begin, size, [&](const KeyBounds& bounds) { distribute(begin, size, bounds, is_segment); });
    });
  }

  void if_keys_differ(const Value<UIndex>& begin, const Value<UIndex>& size,
                      const std::function<void(const KeyBounds&)>& body) const {
    Var<> low(key_at(begin));
    Var<> high(low.get());
    count_to(size, [&](const Value<UIndex>& k) {
      const Value<> key = key_at(begin + k);
      low = minimum(low.get(), key);
      high = maximum(high.get(), key);
    });
    if_(low != high, [&] { body({low.get(), high.get()}); });
  }

  void distribute(const Value<UIndex>& begin, const Value<UIndex>& size, const KeyBounds& bounds,
                  const Value<bool>& is_segment) {
    const KeyCells cells(keys_, bounds, Distribution::cell_bits(cast<std::uint32_t>(size)), is_segment);
    const Distribution distribution(cells.count(), [&](const Value<UIndex>& index) { return cells.of(key_at(index)); });
    distribution.count(begin, begin + size);
    const Value<UIndex> buckets = distribution.plan(cast<std::uint32_t>(size));
    distribution.move(begin, begin + size, [&](const Value<UIndex>& index, const Value<UIndex>& place) {
      store_item(memory_.spare, begin + place, item_in(memory_.sorted, index));
    });
    count_to(buckets, [&](const Value<UIndex>& k) {
      const Word start = distribution.start_of(buckets - k - 1);
      push(begin + start, cast<UIndex>(distribution.start_of(buckets - k) - start));
    });
  }

  void take_lane(const Value<UIndex>& begin, const Value<UIndex>& size, const Value<bool>& is_segment) {
    const Value<UIndex> lane = taken_.get();
    const auto take = [&](const Word& form) {
      begins_.store(lane, begin);
      sizes_.store(lane, size);
      forms_.store(lane, form);
      taken_ += 1;
    };
    const auto by_cells = [&](const KeyBounds& bounds) {
      const Word position_bits = width_of(cast<std::uint32_t>(size) - 1);
      const KeyCells cells(keys_, bounds, 32 - position_bits, is_segment);
      for_(0, cast<std::uint32_t>(size),
           [&](const Word& k) { network_.store(lane, k, cells.of(key_at(begin + k)) << position_bits | k); });
      may_tie_.store(lane, cast<std::uint32_t>(!cells.are_exact()));
      take(position_bits);
    };
    if (!may_sort_whole_keys()) return if_keys_differ(begin, size, by_cells);

    // A key does not tell -0 from 0, nor one NaN from another.
    Var<> lost_bits(cast(0, bits_type(memory_.sorted[0].type())));
    count_to(size, [&](const Value<UIndex>& k) {
      const Value<> item = item_in(memory_.sorted, begin + k)[0];
      const Value<> key = keys_.of(item);
      network_.store(lane, k, key);
      lost_bits |= bitcast(item, lost_bits.type()) ^ bitcast(keys_.item_of(key), lost_bits.type());
    });
    if (!keys_.are_logarithmic()) return take(whole_keys);
    if_(lost_bits == 0, [&] { take(whole_keys); }).else_([&] { if_keys_differ(begin, size, by_cells); });
  }

  void finish_lanes() {
    for_(taken_, LaneNetwork::lanes, [&](const Value<UIndex>& lane) { sizes_.store(lane, 0); });
    network_.sort(sizes_);
    count_to(taken_, [&](const Value<UIndex>& lane) {
      if (!may_sort_whole_keys()) return store_by_cells(lane);
      const Value<UIndex> begin = begins_[lane];
      const Branch is_whole = if_(forms_[lane] == whole_keys, [&] {
        count_to(sizes_[lane], [&](const Value<UIndex>& k) {
          store_item(memory_.sorted, begin + k, {keys_.item_of(network_.word(lane, k))});
        });
      });
      if (keys_.are_logarithmic()) is_whole.else_([&] { store_by_cells(lane); });
    });
    taken_ = 0;
  }

  void store_by_cells(const Value<UIndex>& lane) {
    const Value<UIndex> begin = begins_[lane];
    const Value<UIndex> size = sizes_[lane];
    const Word position_bits = forms_[lane];
    const Word position_mask = (1U << position_bits) - 1;
    for (const Buffer<>& column : memory_.sorted) {
      const InOut<> items = column.view().unchecked();
      const InOut<> unsorted = Local<>(column.type(), room_).unchecked();
      count_to(size, [&](const Value<UIndex>& k) { unsorted.store(k, items[begin + k]); });
      count_to(size, [&](const Value<UIndex>& k) {
        items.store(begin + k, unsorted[network_.word(lane, k) & position_mask]);
      });
    }
    const auto ties_with_last = [&](const Value<UIndex>& k) {
      return (network_.word(lane, k) ^ network_.word(lane, k - 1)) <= position_mask;
    };
    Var<UIndex> k(select(may_tie_[lane] != 0, 1, size));
    while_([&] { return k < size; },
           [&] {
             if_(ties_with_last(k.get()), [&] {
               const Value<UIndex> first = k - 1;
               while_([&] { return and_(k < size, [&] { return ties_with_last(k.get()); }); }, [&] { k += 1; });
               sort_ties(begin + first, begin + k);
             });
             k += 1;
           });
  }

  void sort_ties(const Value<UIndex>& begin, const Value<UIndex>& end) {
    if_(end - begin > most_inserted, [&] {
      copy(memory_.sorted, memory_.spare, begin, end);
      push(begin, end - begin);
    }).else_([&] {
      for_(begin + 1, end, [&](const Value<UIndex>& next) {
        const Tuple item = item_in(memory_.sorted, next);
        const Value<> key = keys_.of(item[0]);
        Var<UIndex> place(next);
        while_([&] { return and_(place != begin, [&] { return key < key_at(place - 1); }); },
               [&] {
                 store_item(memory_.sorted, place.get(), item_in(memory_.sorted, place - 1));
                 place -= 1;
               });
        store_item(memory_.sorted, place.get(), item);
      });
    });
  }

  /// Runs of ties are on top, and so are taken before any other range. They therefore never have more items in all than
  /// the network has.
  std::uint32_t most_ranges() const {
    const std::uint32_t ties = LaneNetwork::lanes * room_ / most_inserted + 1;
    return ties + (longest_ > room_ ? most_nested_distributions * Distribution::most_buckets : 0);
  }

  Reader reader_;
  const SortMemory& memory_;
  SortKeys keys_;
  std::uint32_t longest_;
  std::optional<std::uint32_t> longest_whole_;
  std::uint32_t room_ = std::bit_ceil(std::clamp(longest_, 8U, most_in_network));
  InOut<UIndex> stack_ = Local<UIndex>(2ULL * most_ranges()).unchecked();  ///< Each range's beginning and size.
  Var<UIndex> depth_{0};
  LaneNetwork network_{room_};
  Var<UIndex> taken_{0};  ///< Of its lanes.
  InOut<UIndex> begins_ = Local<UIndex>(LaneNetwork::lanes).unchecked();
  InOut<UIndex> sizes_ = Local<UIndex>(LaneNetwork::lanes).unchecked();
  InOut<std::uint32_t> forms_ = Local<std::uint32_t>(LaneNetwork::lanes).unchecked();
  InOut<std::uint32_t> may_tie_ = Local<std::uint32_t>(LaneNetwork::lanes).unchecked();
};

}  // namespace

void sort_on_one_thread(Stream& stream, const Source& items, const SortMemory& memory, const KeyOrder& order) {
  // A list that is alone in the network leaves seven lanes idle, so all but the shortest are cut into buckets.
  constexpr std::uint32_t longest_whole = 64;
  const Function& reader = items.reader();
  const CountArgument size(items.count());
  const SortKeys keys(memory.sorted[0].type(), order);
  KernelCall("sort_range").with(reader, memory.sorted, memory.spare, keys, size).launch(stream, 1, {1}, [&] {
    // The reader may read the memory in which the items end, in any order.
    count_to(size.get(), [&](const Value<UIndex>& index) { store_item(memory.spare, index, reader({index})); });
    const auto from_spare = [&](const Value<UIndex>& index) { return RangeSorter::item_in(memory.spare, index); };
    RangeSorter sorter(from_spare, memory, keys, ~0U, longest_whole);
    sorter.run([&](Var<bool>& is_last) {
      is_last = true;
      if_(size.get() != 0, [&] { sorter.push(0, size.get()); });
    });
  });
}

// A workgroup takes the segments that begin in its window. Its last network has idle lanes, so windows are as large as
// still leaves several for each thread.
void sort_each_on_one_thread(Stream& stream, const Function& reader, const Count& count, const Segments& segments,
                             std::uint32_t longest, const SortMemory& memory, const KeyOrder& order) {
  const std::uint64_t items =
      std::clamp<std::uint64_t>(count.capacity() / (4 * core_count(stream.device().properties())), 1 << 12, 1 << 17);
  const Param window = Param::uindex(items);
  const CountArgument size(count);
  const SortKeys keys(memory.sorted[0].type(), order);
  KernelCall call("sort_ranges");
  call.with(reader, memory.sorted, memory.spare, keys, segments, segments.count_argument(), size, window, longest);
  call.launch(stream, ceil_div(count.capacity(), items), {1}, [&] {
    const Value<UIndex> start = workgroup_index<UIndex>() * window.get();
    const auto first_from = [&](const Value<UIndex>& place) {
      return bisect(Value<UIndex>(0), segments.count(), [&](const Value<>& k) { return segments.offset(k) < place; });
    };
    if_(start < size.get(), [&] {
      Var<UIndex> segment(first_from(start));
      const Value<UIndex> last = first_from(minimum(start + window.get(), size.get()));
      RangeSorter sorter([&](const Value<UIndex>& index) { return reader({index}); }, memory, keys, longest);
      sorter.run([&](Var<bool>& is_last) {
        is_last = segment >= last;
        if_(segment < last, [&] {
          const Value<UIndex> begin = segments.offset(segment.get());
          segment += 1;
          const Value<UIndex> length = segments.offset(segment.get()) - begin;
          if_(length != 0 && length <= longest, [&] { sorter.push(begin, length); });
        });
      });
    });
  });
}

}  // namespace treadle::primitives
