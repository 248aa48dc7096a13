#include "primitives/sort/tile_sort.hpp"

#include "base/lists.hpp"
#include "primitives/sort/radix_pass.hpp"

namespace treadle::primitives {

bool sort_in_one_tile(Stream& stream, const Source& items, const Sink& sink, const SortOptions& options) {
  TileShape shape = sort_shape(stream.device(), items, options);
  const std::uint64_t size = items.count().capacity();
  if (items.count().on_device() || size > shape.size() || shape.threads == 1) return false;
  // The time follows the items a thread, and each further shape is one more kernel to compile.
  if (size <= 4ULL * shape.threads) shape.items = std::min(shape.items, 4U);

  const Function& reader = items.reader();
  const Function writer = sink.writer("sort", items, items.types());
  const unsigned end_bit = options.end_bit.value_or(0);
  KernelCall call("sort_tile");
  call.with(reader, writer, options.descending, options.begin_bit, end_bit);
  call.launch(stream, size, {shape.threads, shape.size()}, [&] {
    const WorkgroupShape workgroup(shape.threads, stream.device().properties().target.subgroup_size);
    const Tile tile(shape, 1, rank_stripe(workgroup), 0);
    // The order is taken from a radix in front of the item, which for the padding is the greatest.
    std::vector<Tuple> loaded = tile.load(reader);
    for (unsigned k = 0; k < shape.items; ++k) {
      const Value<> radix = radix_of(loaded[k][0]);
      const Value<> order =
          select(tile.index(k) < extent<UIndex>(), options.descending ? ~radix : radix, ~cast(0, radix.type()));
      loaded[k] = joined({order}, loaded[k]);
    }
    const std::vector<Tuple> sorted = workgroup_sort(workgroup, loaded, options.begin_bit, end_bit);
    // The sink may write what the source has read.
    barrier();
    tile.store(writer, map_list(sorted, [](const Tuple& item) { return joined(sublist(item, 1), sublist(item, 1)); }));
  });
  return true;
}

}  // namespace treadle::primitives
