#include "primitives/scan/row_scan.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/block_scan.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

namespace {

/// Shorter rows spend more time at the ends of vector loops than in them.
constexpr std::uint64_t least_blocked_row = 64;

/// A thread for each row, where a GPU has a subgroup.
void scan_rows_in_sequence(Stream& stream, const Function& reader, const Matrices& lines, const TypedMonoid& op,
                           const Function& writer, bool inclusive) {
  const Param length = Param::uindex(lines.rows);
  const Param items = Param::uindex(lines.rows * lines.count);
  const bool in_blocks = lines.rows >= least_blocked_row && suits_block_scan(op);
  KernelCall call("scan_rows_in_sequence");
  call.with(reader, writer, op, inclusive, length, items, in_blocks).launch(stream, lines.count, {1}, [&] {
    const Value<UIndex> first = global_index<UIndex>() * length.get();
    const Value<UIndex> end = minimum(first + length.get(), items.get());
    if (in_blocks) return scan_in_blocks(op, reader, writer, inclusive, first, end, constants(op.identity));
    TupleVar running(constants(op.identity));
    for_(first, end, [&](const Value<>& index) {
      const Tuple item = reader({index});
      const Tuple before = running.get();
      running.set(op(before, item));
      writer(joined(joined({index, index}, item), inclusive ? running.get() : before));
    });
  });
}

}  // namespace

bool suits_row_scan(const DeviceProperties& device, const Source& source, const Matrices& lines) {
  if (is_sequential(device)) {
    // A long running sum of floats would swamp its items. There must also be enough rows to share among the cores.
    const bool is_exact = std::ranges::none_of(source.types(), is_float);
    return !source.count().on_device() && (lines.rows <= 1024 || (is_exact && lines.count >= 4 * core_count(device)));
  }
  const std::uint64_t lanes = device.target.subgroup_size;
  // It does not stream, so each buffer is bound whole.
  const bool fits = source.count().capacity() <= device.target.binding.segment_bytes / 4;
  return lanes > 1 && fits && !source.count().on_device() && lines.rows >= lanes && lines.rows <= 4096 * lanes &&
         lines.count * lanes >= device.resident_threads / 2;
}

void scan_rows(Stream& stream, const Function& reader, const Matrices& lines, const TypedMonoid& op,
               const Function& writer, bool inclusive) {
  if (is_sequential(stream.device())) return scan_rows_in_sequence(stream, reader, lines, op, writer, inclusive);
  const std::uint32_t lanes = stream.device().properties().target.subgroup_size;
  const Param length = Param::uindex(lines.rows);
  const Param items = Param::uindex(lines.rows * lines.count);
  const unsigned together = is_long(reader) ? 2 : 4;
  KernelCall("scan_rows")
      .with(reader, writer, op, inclusive, length, items)
      .launch(stream, lines.count * lanes, {}, [&] {
        const Value<UIndex> first = minimum(global_index<UIndex>() / lanes * length.get(), items.get());
        const Value<UIndex> end = minimum(first + length.get(), items.get());
        const Tuple identity = constants(op.identity);
        TupleVar carry(identity);
        for_({0, length.get(), together * lanes, Unroll::Never}, [&](const Value<>& done) {
          const auto index = [&](unsigned k) { return first + done + (subgroup_lane() + k * lanes); };
          const std::vector<TupleVar> loaded = make_list(together, [&](unsigned k) {
            TupleVar item(identity);
            if_(index(k) < end, [&] { item.set(reader({index(k)})); });
            return item;
          });
          for (unsigned k = 0; k < together; ++k) {
            const Tuple item = loaded[k].get();
            const ScanResult scanned = subgroup_exclusive_scan(item, identity, op);
            const Tuple before = op(carry.get(), scanned.before);
            carry.set(op(carry.get(), scanned.total));
            if_(index(k) < end,
                [&] { writer(joined(joined({index(k), index(k)}, item), inclusive ? op(before, item) : before)); });
          }
        });
      });
}

}  // namespace treadle::primitives
