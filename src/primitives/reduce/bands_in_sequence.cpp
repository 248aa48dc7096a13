// A CPU's thread cannot walk down one column, as a GPU's does: its vectors and its cache need consecutive items. So it
// sweeps a block of columns row by row, or folds a stretch of a single column.
#include "primitives/common/readers.hpp"
#include "primitives/reduce/bands.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint64_t block = 1024;

void sweep_block(const Bands& bands, const TypedMonoid& op, const Function& reader, const Function& writer) {
  const Value<UIndex> columns = bands.columns();
  const Value<UIndex> number = global_index<UIndex>() / ceil_div(columns, block);
  const Value<UIndex> left = global_index<UIndex>() % ceil_div(columns, block) * block;
  const Value<UIndex> width = minimum(columns - left, block);
  const Bands::Band band = bands.at(number);
  const LocalTuples totals(op.identity, block);
  for_(0, width, [&](const Value<>& k) { totals.store(k, constants(op.identity)); });
  const auto add_rows = [&](const Value<UIndex>& first, unsigned rows) {
    for_(0, width, [&](const Value<>& k) {
      Tuple total = totals[k];
      for (unsigned row = 0; row < rows; ++row)
        total = op(total, fold_as_tree(op, {reader({first + row * columns + k})}));
      totals.store(k, total);
    });
  };
  // With several rows at a time, more of their loads are on the way from memory.
  const unsigned together = is_long(reader) ? 1 : 4;
  const Value<UIndex> grouped = band.first + band.items / (together * columns) * (together * columns);
  for_({band.first + left, grouped, together * columns}, [&](const Value<>& row) { add_rows(row, together); });
  if (together > 1)
    for_({grouped + left, band.first + band.items, columns}, [&](const Value<>& row) { add_rows(row, 1); });
  for_(0, width, [&](const Value<>& k) { write_total(writer, number * columns + left + k, totals[k]); });
}

}  // namespace

BandPass pass_in_sequence(const DeviceProperties& /*device*/, const Matrices& matrices, const TypedMonoid& op) {
  const bool by_blocks = matrices.columns > 1;
  const Bands bands(matrices, by_blocks ? 256 : 1 << 14);
  const std::uint64_t workgroups = matrices.count * bands.count() * ceil_div(matrices.columns, block);
  const auto run = [=, &op](Stream& stream, const Function& reader, const Function& writer) {
    KernelCall("reduce_along").with(reader, writer, op, bands, by_blocks).launch(stream, workgroups, {1}, [&] {
      if (by_blocks) return sweep_block(bands, op, reader, writer);
      const Bands::Band band = bands.at(global_index<UIndex>());
      write_total(writer, global_index<UIndex>(), fold_in_sequence(op, reader, band.first, band.first + band.items));
    });
  };
  return {{matrices.count, bands.count(), matrices.columns}, run};
}

}  // namespace treadle::primitives
