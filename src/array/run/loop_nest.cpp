#include "array/run/loop_nest.hpp"

#include <numeric>

#include "array/run/bound_program.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::lazy {
namespace {

/// Shorter rows do not repay the start of a vector loop.
constexpr std::int64_t least_row_length = 16;
/// A block of periods is read once for each position in one, so it must fit the nearest cache.
constexpr std::int64_t block_items = 2048;
constexpr std::int64_t longest_period = 512;
/// A tile is what one thread of the pool takes at a time.
constexpr std::int64_t tile_items = 1 << 14;

bool has_own_axes(const FusedProgram& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& one) { return one.step.has_value(); });
}

void run_across(const Step& step, std::int64_t period, const BufferAssignment& memory, Stream& stream) {
  const std::int64_t extent = step.sources[0].space.extent;
  const std::int64_t items = std::max<std::int64_t>(block_items / period / 16 * 16, 64) * period;
  const Param size = Param::uindex(extent);
  const Param stride = Param::uindex(period);
  const Param block = Param::uindex(items);
  const BoundProgram source(step.sources[0], memory, 0);
  const BoundProgram sink(step.sink.value(), memory, 0);
  KernelCall("loop_nest_across")
      .with(source, sink, size, stride, block)
      .launch(stream, ceil_div(extent, items), {1}, [&] {
        const Value<UIndex> first = global_index<UIndex>() * block.get();
        const Value<UIndex> end = minimum(first + block.get(), size.get());
        for_(first, minimum(first + stride.get(), end), [&](const Value<UIndex>& start) {
          for_(0, ceil_div(end - start, stride.get()), [&](const Value<>& turn) {
            const Tuple position = {start + turn * stride.get()};
            sink.emit(joined(position, source.emit(position)));
          });
        });
      });
}

}  // namespace

std::int64_t period_of(const Step& step, std::int64_t length) {
  Shape steps = joined(step.sources[0].rows.steps, step.sink.value().rows.steps);
  std::ranges::sort(steps);
  std::int64_t period = length;
  for (const std::int64_t spanned : steps) {
    if (spanned != 0 && spanned < least_row_length * period) period = std::lcm(period, spanned);
    if (period > longest_period) return length;
  }
  return period;
}

bool run_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream) {
  const FusedProgram& reader = step.sources[0];
  const FusedProgram& writer = step.sink.value();
  if (!primitives::is_sequential(stream.device()) || reader.space.count || reader.transposed_row != 0 ||
      !(reader.rows.locate || has_own_axes(reader) || has_own_axes(writer))) {
    return false;
  }
  const std::int64_t common_length = std::gcd(reader.rows.length, writer.rows.length);
  const std::int64_t length = common_length == 0 ? reader.space.extent : common_length;
  if (length < least_row_length) {
    const std::int64_t period = period_of(step, 1);
    const bool has_long_axis =
        period > 1 && reader.space.extent >= std::max(least_row_length * period, 2 * block_items);
    if (has_long_axis) return run_across(step, period, memory, stream), true;
    if (length < 4) return false;
  }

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
