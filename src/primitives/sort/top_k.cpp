#include "treadle/primitives/top_k.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/histogram.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/sort.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

Value<> radix_in(Order order, const Value<>& key) {
  return order == Order::Descending ? ~radix_of(key) : radix_of(key);
}

/// Finds the key at which the first items of an order end, a digit at a time from the highest: each round counts the
/// next digit of the keys that match so far, and picks the one where the running count reaches what is wanted.
class RadixSelection {
 public:
  using Wide = Value<std::uint64_t>;

  RadixSelection(Stream& stream, const Source& items, Order order, const std::function<Value<Index>()>& wanted)
      : stream_(stream), items_(items), order_(order), state_(stream.device(), fields) {
    const auto start = [&](const Value<>& field) {
      return cast<std::uint64_t>(select(field == key_field, 0, wanted()));
    };
    transform(stream, Source::generate(fields, start), state_);
    for (unsigned unknown = bits_of(radix_type_); unknown > 0; unknown -= std::min(unknown, round_bits))
      narrow(unknown);
  }

  /// The number of items taken, which is less than wanted if there are no more.
  Buffer<> taken() const { return state_.slice(taken_field, 1); }

  /// Calls `visit` with each taken item's index, its place among them in the source's order, and whether it is the last
  /// of them in the sorted order.
  void for_each_taken(const std::function<void(const Value<>&, const Value<>&, const Value<bool>&)>& visit) const {
    const Source ties = primitives::flagged_source(items_.count(), [&](const Value<>& index) {
      const primitives::FlaggedItem item = primitives::item_of(items_, index);
      const Value<> radix = ordered(item.values[0]);
      return primitives::FlaggedItem{{cast(radix == key(), count_type_)}, item.kept && radix <= key()};
    });
    exclusive_scan(stream_, ties, [&](const SinkItem& item) {
      const Value<bool> is_tie = item.input[0] != 0;
      const Value<Index> earlier = cast<Index>(item.result[0]);
      const Value<Index> wanted = cast<Index>(state_[ties_field]);
      if_(!is_tie || earlier < wanted,
          [&] { visit(item.index, item.rank - earlier + minimum(earlier, wanted), is_tie && earlier + 1 == wanted); });
    });
  }

 private:
  static constexpr unsigned round_bits = 11;
  // The state: the digits found so far, how many items that match them are taken, and how many are taken in all.
  static constexpr std::uint32_t key_field = 0;
  static constexpr std::uint32_t ties_field = 1;
  static constexpr std::uint32_t taken_field = 2;
  static constexpr std::uint32_t fields = 3;

  Value<> ordered(const Value<>& key) const { return radix_in(order_, key); }
  Value<> key() const { return cast(state_.view().unchecked()[key_field], radix_type_); }

  /// Finds the highest digit of the lowest `unknown` bits.
  void narrow(unsigned unknown) {
    const unsigned bits = std::min(unknown, round_bits);
    const Param shift(Scalar(radix_type_, unknown - bits));
    const Param known(Scalar(radix_type_, low_bits(bits_of(radix_type_)) & ~low_bits(unknown)));
    const Param last_digit(static_cast<std::uint32_t>(low_bits(bits)));
    const Source digits = primitives::flagged_source(items_.count(), [&](const Value<>& index) {
      const primitives::FlaggedItem item = primitives::item_of(items_, index);
      const Value<> radix = ordered(item.values[0]);
      return primitives::FlaggedItem{{cast<std::uint32_t>(radix >> shift.get()) & last_digit.get()},
                                     item.kept && (radix & known.get()) == key()};
    });
    const Buffer<> counts(stream_.device(), count_type_, 1U << round_bits);
    histogram(stream_, digits, Bins::integers(counts.size()), counts);

    const Buffer<std::uint64_t> next(stream_.device(), fields);
    exclusive_scan(stream_, counts.slice(0, 1U << bits), [&](const SinkItem& digit) {
      const Wide wanted = state_[ties_field];
      const Wide before = cast<std::uint64_t>(digit.result[0]);
      const Wide count = cast<std::uint64_t>(digit.input[0]);
      if_((before < wanted || digit.index == 0) && (wanted <= before + count || digit.index == last_digit.get()), [&] {
        const Wide ties = minimum(wanted - before, count);
        next.store(key_field, cast<std::uint64_t>(key() | (cast(digit.index, radix_type_) << shift.get())));
        next.store(ties_field, ties);
        next.store(taken_field, state_[taken_field] - (wanted - before - ties));
      });
    });
    state_ = next;
  }

  Stream& stream_;
  const Source& items_;
  Order order_;
  Buffer<std::uint64_t> state_;
  DType radix_type_ = bits_type(items_.types()[0]);
  DType count_type_ = primitives::counting_type(items_.count().capacity());
};

/// For each block of the items, the least radix_in() of those that it keeps. One that keeps none is filtered out.
Source block_leaders(Stream& stream, const Source& items, Order order, const TileShape& block) {
  const Scalar last = Scalar::highest(size_of(items.types()[0]) == 8 ? DType::U64 : DType::U32);
  const Buffer<> leaders(stream.device(), last.type, ceil_div(items.count().capacity(), block.size()));
  const Buffer<std::uint32_t> occupied(stream.device(), leaders.size());
  const Function reader({DType::Index}, [&](const Value<>& index) {
    const primitives::FlaggedItem item = primitives::item_of(items, index);
    return Tuple{select(item.kept, cast(radix_in(order, item.values[0]), last.type), last),
                 cast<std::uint32_t>(item.kept)};
  });
  const Combine better = [](const Tuple& a, const Tuple& b) { return Tuple{minimum(a[0], b[0]), a[1] | b[1]}; };
  const WorkgroupShape workgroup(block.threads, stream.device().properties().target.subgroup_size);
  KernelCall call("block_leaders");
  call.streaming(reader).with(leaders, occupied).launch(stream, items.count(), {block.threads, block.size()}, [&] {
    const Tuple none = constants({last, Scalar(0U)});
    TupleVar own(none);
    if (block.threads == 1) {
      for_each_in_tile(block.size(), workgroup_index(),
                       [&](const Value<>& index) { own.set(better(own.get(), reader({index}))); });
    } else {
      const Tile tile(block, run_length({reader}), block.threads, workgroup_index());
      for (const Tuple& item : tile.load(reader)) own.set(better(own.get(), item));
    }
    const Tuple best = workgroup_exclusive_scan(workgroup, own.get(), none, better).total;
    if_(local_index() == 0, [&] {
      leaders.store(workgroup_index(), best[0]);
      occupied.store(workgroup_index(), best[1]);
    });
  });
  return Source::zip({leaders, occupied}).filter([](const Tuple& both) { return both[1] != 0; });
}

/// Items among which are the first k, in the source's order. Those all lie in the k blocks whose own first items come
/// first, so where k is small one pass over the source rules out the rest.
Source contenders(Stream& stream, const Source& items, const Count& k, Order order) {
  const DeviceKind kind = stream.device().properties().kind;
  const TileShape block = kind == DeviceKind::Cpu ? TileShape{1, 256} : TileShape{256, 16};
  const std::uint64_t size = items.count().capacity();
  // On a GPU the launches of a second selection cost more than passes over few items, as a count there may be.
  const bool few = items.count().on_device() || (kind == DeviceKind::Gpu && size < 1 << 27);
  if (few || k.capacity() == 0 || k.capacity() > size / block.size() / 4) return items;

  const Source leaders = block_leaders(stream, items, order, block);
  const RadixSelection selection(stream, leaders, Order::Ascending, [&] { return primitives::CountArgument(k).get(); });
  // A place that stays unfilled names a block past the end.
  const Buffer<std::uint64_t> starts(stream.device(), k.capacity());
  fill(stream, starts, size);
  selection.for_each_taken([&](const Value<>& number, const Value<>& place, const Value<bool>&) {
    starts.store(place, cast<std::uint64_t>(number) * block.size());
  });
  return primitives::flagged_source(k.capacity() * block.size(), [&](const Value<>& place) {
    const Value<Index> index = cast<Index>(starts.view().unchecked()[place / block.size()]) + place % block.size();
    const Value<Index> last = Param::index(size - 1).get();
    const primitives::FlaggedItem item = primitives::item_of(items, minimum(index, last));
    return primitives::FlaggedItem{item.values, item.kept && index <= last};
  });
}

}  // namespace

void top_k(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order) {
  primitives::check_fixed_widths("top_k", items);
  const std::uint64_t most = std::min(k.capacity(), items.count().capacity());
  const auto columns = map_list(items.types(), [&](DType type) { return Buffer<>(stream.device(), type, most); });
  const Function writer = sink.writer("top_k", Source::zip(columns), items.types());
  primitives::check_same_device("top_k", stream, writer, sink.count());
  primitives::check_same_device("top_k", stream, items.reader());

  const Source candidates = contenders(stream, items, k, order);
  const RadixSelection selection(stream, candidates, order, [&] { return primitives::CountArgument(k).get(); });
  selection.for_each_taken([&](const Value<>& index, const Value<>& place, const Value<bool>&) {
    const Tuple item = primitives::item_of(candidates, index).values;
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column].store(place, item[column]);
  });
  sort(stream, Source::zip(columns).first(Count(selection.taken(), most)), sink,
       {.descending = order == Order::Descending});
}

void kth_element(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order) {
  constexpr std::string_view name = "kth_element";
  primitives::check_fixed_widths(name, items);
  if (!k.on_device() && k.capacity() >= items.count().capacity()) {
    throw ArgumentError(concat(name, ": there is no item ", k.capacity(), " among ", items.count().capacity()));
  }
  const Source one = primitives::flagged_source(1, [&](const Value<>& at) { return primitives::item_of(items, at); });
  const Function writer = sink.uncounted(name).writer(name, one, items.types());
  primitives::check_overlap(name, items.reader(), writer, false);
  primitives::check_count_unwritten(name, items.count(), writer);

  const primitives::CountArgument rank(k);
  const RadixSelection selection(stream, items, order, [&] { return rank.get() + 1; });
  transform(stream, selection.taken(), [&](const SinkItem& taken) {
    check(cast<Index>(taken.input[0]) > rank.get(), "kth_element: k is not below the number of kept items");
  });
  selection.for_each_taken([&](const Value<>& index, const Value<>&, const Value<bool>& is_last) {
    if_(is_last, [&] {
      const Tuple item = primitives::item_of(items, index).values;
      writer(joined({Value<Index>(0), index}, joined(item, item)));
    });
  });
}

}  // namespace treadle
