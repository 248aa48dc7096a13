#include "array/run/loop_nest.hpp"

#include <numeric>

#include "array/run/bound_program.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::lazy {
namespace {

/// Shorter rows do not repay the start of a vector loop.
constexpr std::int64_t least_row_length = 4;
/// A tile is what one thread of the pool takes at a time.
constexpr std::int64_t tile_items = 1 << 14;

bool has_own_axes(const FusedProgram& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& one) { return one.step.has_value(); });
}

}  // namespace

bool run_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream) {
  const FusedProgram& reader = step.sources[0];
  const FusedProgram& writer = step.sink.value();
  if (stream.device().properties().kind != DeviceKind::Cpu || reader.space.count || reader.transposed_row != 0 ||
      !(reader.rows.locate || has_own_axes(reader) || has_own_axes(writer))) {
    return false;
  }
  const std::int64_t common_length = std::gcd(reader.rows.length, writer.rows.length);
  const std::int64_t length = common_length == 0 ? reader.space.extent : common_length;
  if (length < least_row_length) return false;

  const std::int64_t tile_width = std::min(length, tile_items);
  const std::uint64_t tile_height = tile_items / tile_width;
  const std::uint64_t tiles_across = ceil_div(length, tile_width);
  const std::uint64_t tiles = ceil_div(ceil_div(reader.space.extent, length), tile_height) * tiles_across;
  const Param size = Param::uindex(reader.space.extent);
  const Param columns = Param::uindex(length);
  const Param across = Param::uindex(tiles_across);
  const Param band_items = Param::uindex(tile_height * length);
  const Param first_located = Param::uindex(reader.rows.first_column);
  const Param end_located = Param::uindex(reader.rows.end_column);
  const BoundProgram source(reader, memory, 0);
  const BoundProgram sink(writer, memory, 0);

  const auto run_columns = [&](const Value<>& start, const Value<>& end, bool is_located) {
    for_(0, end - start, [&](const Value<>& offset) {
      const RowPosition in_row = {start, offset, is_located};
      const Tuple position = {start + offset};
      sink.emit(joined(position, source.emit(position, &in_row)), &in_row);
    });
  };
  KernelCall call("loop_nest");
  call.with(source, sink, size, columns, across, band_items, first_located, end_located);
  call.launch(stream, tiles, {1}, [&] {
    const Value<UIndex> band = global_index<UIndex>() / across.get() * band_items.get();
    const Value<UIndex> left = global_index<UIndex>() % across.get() * tile_items;
    for_({band, minimum(band + band_items.get(), size.get()), columns.get()}, [&](const Value<>& row) {
      const Value<> end = minimum(row + minimum(left + tile_items, columns.get()), size.get());
      const Value<> start = minimum(row + left, end);
      if (!reader.rows.locate) return run_columns(start, end, false);
      const Value<bool> has_any = source.locates(row + first_located.get());
      const auto within = [&](const Param& column) {
        return select(has_any, minimum(maximum(row + column.get(), start), end), end);
      };
      run_columns(start, within(first_located), false);
      run_columns(within(first_located), within(end_located), true);
      run_columns(within(end_located), end, false);
    });
  });
  return true;
}

}  // namespace treadle::lazy
