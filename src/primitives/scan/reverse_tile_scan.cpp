#include "primitives/scan/reverse_tile_scan.hpp"

#include "base/lists.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {
namespace {

/// A thread's consecutive items of a tile. The first thread has the last of them.
class ReverseTile {
 public:
  ReverseTile(const Function& reader, const TypedMonoid& swapped, const TileShape& shape, const Target& target)
      : reader_(reader), op_(swapped), shape_(shape), workgroup_(shape.threads, target.subgroup_size) {}

  Tuple total() const { return scan_threads().total; }

  void write(const Function& writer, const Tuple& after_tile, bool inclusive) const {
    const Tuple after_thread = shape_.threads == 1 ? after_tile : op_(after_tile, scan_threads().before);
    walk([&](const Value<>& index, const Tuple& item, const Tuple& after, const Tuple& with_item) {
      writer(joined(joined({index, index}, item), op_(after_thread, inclusive ? with_item : after)));
    });
  }

 private:
  using Visit =
      std::function<void(const Value<>& index, const Tuple& item, const Tuple& after, const Tuple& with_item)>;

  ScanResult scan_threads() const {
    return workgroup_exclusive_scan(workgroup_, walk(nullptr), constants(op_.identity), op_);
  }

  Tuple walk(const Visit& visit) const {
    const Value<UIndex> last = (workgroup_index<UIndex>() + 1) * shape_.size() - local_index() * shape_.items - 1;
    TupleVar running(constants(op_.identity));
    for_(0, shape_.items, [&](const Value<>& k) {
      const Value<UIndex> index = last - k;
      if_(index < extent<UIndex>(), [&] {
        const Tuple item = reader_({index});
        const Tuple so_far = running.get();
        running.set(op_(so_far, item));
        if (visit) visit(index, item, so_far, running.get());
      });
    });
    return running.get();
  }

  const Function& reader_;
  const TypedMonoid& op_;
  TileShape shape_;
  WorkgroupShape workgroup_;
};

}  // namespace

void scan_reverse_by_tiles(Stream& stream, const Source& source, const Function& writer, const TypedMonoid& swapped,
                           bool inclusive) {
  const DeviceProperties& device = stream.device().properties();
  const std::uint32_t threads = register_words(source.types(), 1) <= 8 ? 256 : 64;
  const TileShape shape = TilePolicy{{threads, 4}, 512}.on(device);
  const Count& count = source.count();
  const Count tiles = tiles_in_use(stream, count, shape.size());

  // The totals are kept last tile first, so that an ordinary scan gives each what comes after it.
  const auto totals =
      map_list(source.types(), [&](DType type) { return Buffer<>(stream.device(), type, tiles.capacity()); });
  const auto own_total = [&] { return ceil_div(extent<UIndex>(), shape.size()) - 1 - workgroup_index<UIndex>(); };
  const auto call = [&](std::string_view name) {
    return KernelCall(name).streaming(source.reader()).with(swapped, totals);
  };
  call("reverse_totals").launch(stream, count, {shape.threads, shape.size()}, [&] {
    const Tuple total = ReverseTile(source.reader(), swapped, shape, device.target).total();
    if_(local_index() == 0, [&] {
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k].store(own_total(), total[k]);
    });
  });
  const Monoid of_totals(swapped.identity, [&](const Tuple& both) { return swapped.function(both); });
  exclusive_scan(stream, Source::zip(totals).first(tiles), Sink::zip(totals), of_totals);
  call("reverse_scan").streaming(writer).with(inclusive).launch(stream, count, {shape.threads, shape.size()}, [&] {
    const Tuple after = map_list(totals, [&](const Buffer<>& column) { return column[own_total()]; });
    ReverseTile(source.reader(), swapped, shape, device.target).write(writer, after, inclusive);
  });
}

}  // namespace treadle::primitives
