#include "treadle/primitives/top_k.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/ranks/cuts.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle {
namespace {

using primitives::PlacedItem;

primitives::Matrices one_line(const Source& items) { return {.rows = items.count().capacity()}; }

/// Visits the first `k` kept items of each line, with their places among themselves in the source's order.
std::optional<Buffer<>> for_each_taken(Stream& stream, const Source& items, const primitives::Matrices& matrices,
                                       const Count& k, Order order,
                                       const std::function<void(const PlacedItem&)>& visit) {
  const auto if_taken = [&](const PlacedItem& item) { if_(item.place < item.last_cut, [&] { visit(item); }); };
  return primitives::for_each_placed(stream, items, matrices, {.sizes = {k}, .order = order}, if_taken);
}

/// Room for the items that are taken, until they are sorted.
struct TakenItems {
  TakenItems(std::string_view name, Stream& stream, const Source& items, std::uint64_t count, const Sink& sink)
      : columns(map_list(items.types(), [&](DType type) { return Buffer<>(stream.device(), type, count); })) {
    primitives::check_same_device(name, stream, sink.writer(name, Source::zip(columns), items.types()), sink.count());
    primitives::check_same_device(name, stream, items.reader());
  }

  void store(const Value<UIndex>& place, const Source& items, const Value<UIndex>& index) const {
    const Tuple item = primitives::item_of(items, index).values;
    for (std::size_t column = 0; column < columns.size(); ++column) columns[column].store(place, item[column]);
  }

  std::vector<Buffer<>> columns;
};

/// For each block of the items, the least key_in() of those that it keeps. One that keeps none is filtered out.
Source block_leaders(Stream& stream, const Source& items, Order order, const TileShape& block) {
  const Scalar last = Scalar::highest(size_of(items.types()[0]) == 8 ? DType::U64 : DType::U32);
  const Buffer<> leaders(stream.device(), last.type, ceil_div(items.count().capacity(), block.size()));
  const Buffer<std::uint32_t> occupied(stream.device(), leaders.size());
  const Function reader({DType::UIndex}, [&](const Value<>& index) {
    const primitives::FlaggedItem item = primitives::item_of(items, index);
    return Tuple{select(item.kept, cast(primitives::key_in(order, item.values[0]), last.type), last),
                 cast<std::uint32_t>(item.kept)};
  });
  const Combine better = [](const Tuple& a, const Tuple& b) { return Tuple{minimum(a[0], b[0]), a[1] | b[1]}; };
  const WorkgroupShape workgroup(block.threads, stream.device().properties().target.subgroup_size);
  KernelCall call("block_leaders");
  call.streaming(reader).with(leaders, occupied).launch(stream, items.count(), {block.threads, block.size()}, [&] {
    const Tuple none = constants({last, Scalar(0U)});
    TupleVar own(none);
    if (block.threads == 1) {
      for_each_in_tile(block.size(), workgroup_index<UIndex>(),
                       [&](const Value<>& index) { own.set(better(own.get(), reader({index}))); });
    } else {
      const Tile tile(block, run_length({reader}), block.threads, workgroup_index<UIndex>());
      for (const Tuple& item : tile.load(reader)) own.set(better(own.get(), item));
    }
    const Tuple best = workgroup_exclusive_scan(workgroup, own.get(), none, better).total;
    if_(local_index() == 0, [&] {
      leaders.store(workgroup_index<UIndex>(), best[0]);
      occupied.store(workgroup_index<UIndex>(), best[1]);
    });
  });
  return Source::zip({leaders, occupied}).filter([](const Tuple& both) { return both[1] != 0; });
}

/// Items among which are the first k, in the source's order. Those all lie in the k blocks whose own first items come
/// first, so where k is small one pass over the source rules out the rest.
Source contenders(Stream& stream, const Source& items, const Count& k, Order order) {
  const DeviceProperties& device = stream.device().properties();
  const TileShape block = primitives::TilePolicy{{256, 16}, 256}.on(device);
  const std::uint64_t size = items.count().capacity();
  // On a GPU the launches of a second selection cost more than passes over few items, as a count there may be.
  const bool few = items.count().on_device() || (device.kind == DeviceKind::Gpu && size < 1 << 25);
  if (few || k.capacity() == 0 || k.capacity() > size / block.size() / 4) return items;

  const Source leaders = block_leaders(stream, items, order, block);
  // A place that stays unfilled names a block past the end.
  const Buffer<std::uint64_t> starts(stream.device(), k.capacity());
  fill(stream, starts, size);
  for_each_taken(stream, leaders, one_line(leaders), k, Order::Ascending, [&](const PlacedItem& leader) {
    starts.store(leader.place, cast<std::uint64_t>(leader.index) * block.size());
  });
  return primitives::flagged_source(k.capacity() * block.size(), [&](const Value<>& place) {
    const Value<UIndex> index = cast<UIndex>(starts.view().unchecked()[place / block.size()]) + place % block.size();
    const Value<UIndex> last = Param::uindex(size - 1).get();
    const primitives::FlaggedItem item = primitives::item_of(items, minimum(index, last));
    return primitives::FlaggedItem{item.values, item.kept && index <= last};
  });
}

}  // namespace

void top_k(Stream& stream, const Source& items, const Count& k, const Sink& sink, Order order) {
  primitives::check_fixed_widths("top_k", items);
  const std::uint64_t most = std::min(k.capacity(), items.count().capacity());
  const TakenItems taken("top_k", stream, items, most, sink);
  const Source candidates = contenders(stream, items, k, order);
  const auto store = [&](const PlacedItem& item) { taken.store(item.place, candidates, item.index); };
  const Buffer<> kept = for_each_taken(stream, candidates, one_line(candidates), k, order, store).value();
  Source first = Source::zip(taken.columns);
  if (items.is_filtered() || items.count().on_device() || k.on_device()) {
    const auto at_most_k = [&](const Value<>& count) {
      return cast(minimum(cast<UIndex>(count), primitives::CountArgument(k).get()), count.type());
    };
    transform(stream, Source(kept).map(at_most_k), kept);
    first = first.first(Count(kept, most));
  }
  sort(stream, first, sink, {.descending = order == Order::Descending});
}

void top_k_along(Stream& stream, const Source& items, const Axis& axis, std::uint64_t k, const Sink& sink,
                 Order order) {
  constexpr std::string_view name = "top_k_along";
  primitives::check_unfiltered(name, items);
  primitives::check_fixed_widths(name, items);
  if (items.count().on_device()) throw ArgumentError(concat(name, ": the source's count must be on the host"));
  const primitives::Matrices matrices = primitives::matrices_of(name, axis, items.count().capacity());
  if (k > matrices.rows) throw ArgumentError(concat(name, ": k is ", k, " and a line has ", matrices.rows, " items"));
  const std::uint64_t lines = matrices.count * matrices.columns;
  if (lines == 1) return top_k(stream, items, k, sink.uncounted(name), order);
  const TakenItems taken(name, stream, items, lines * k, sink.uncounted(name));
  if (lines * k == 0) return;
  const Param width = Param::uindex(k);
  for_each_taken(stream, items, matrices, k, order,
                 [&](const PlacedItem& item) { taken.store(item.line * width.get() + item.place, items, item.index); });
  const auto start = [&](const Value<>& line) { return cast<std::uint64_t>(line) * param(k); };
  segmented_sort(stream, Source::zip(taken.columns), Source::generate(lines + 1, start), sink,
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
  const Buffer<std::uint64_t> size(stream.device(), 1);
  transform(stream, Source::generate(1, [&](const Value<>&) { return cast<std::uint64_t>(rank.get()) + 1; }), size);
  const auto write_if_kth = [&](const PlacedItem& placed) {
    if_(placed.place + 1 == placed.last_cut, [&] {
      const Tuple item = primitives::item_of(items, placed.index).values;
      writer(joined({Value<UIndex>(0), placed.index}, joined(item, item)));
    });
  };
  const primitives::Cuts cut = {.sizes = {Count(size, k.capacity() + 1)}, .isolates_last = true, .order = order};
  const Buffer<> kept = primitives::for_each_placed(stream, items, one_line(items), cut, write_if_kth).value();
  transform(stream, kept, [&](const SinkItem& count) {
    check(cast<UIndex>(count.input[0]) > rank.get(), "kth_element: k is not below the number of kept items");
  });
}

}  // namespace treadle
