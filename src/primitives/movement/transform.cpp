#include "primitives/movement/transform.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace {

/// Each line of the cache that a block's first row brings in serves its other rows too.
void transform_by_blocks(Stream& stream, const Function& reader, const Function& writer, std::uint64_t count,
                         std::uint64_t row_length) {
  constexpr unsigned block_rows = 16;
  constexpr unsigned block_columns = 128;
  const Param rows = Param::uindex(count / row_length);
  const Param columns = Param::uindex(row_length);
  const Param size = Param::uindex(count);  // It widens the UIndex if need be.
  const std::uint64_t bands = ceil_div(count / row_length, block_rows);
  KernelCall("transform_by_blocks").with(reader, writer, rows, columns, size).launch(stream, bands, {1}, [&] {
    const Value<UIndex> top = global_index<UIndex>() * block_rows;
    for_({0, columns.get(), block_columns}, [&](const Value<UIndex>& left) {
      const Value<UIndex> width = minimum(columns.get() - left, block_columns);
      for_(top, minimum(top + block_rows, rows.get()), [&](const Value<UIndex>& row) {
        const Value<UIndex> first = row * columns.get() + left;
        for_(first, minimum(first + width, size.get()), [&](const Value<>& index) {
          const Tuple item = reader({index});
          writer(joined(joined({index, index}, item), item));
        });
      });
    });
  });
}

/// A workgroup takes a square of a matrix, and 32 neighbouring threads a patch of 4 rows by 8 columns at a time. So
/// both the accesses along rows and those down columns use whole sectors, and the cache keeps the rest of each line for
/// the next patch.
void transform_by_patches(Stream& stream, const Function& reader, const Function& writer, std::uint64_t count,
                          std::uint64_t row_length) {
  constexpr unsigned side = 32;
  constexpr unsigned threads = 128;
  constexpr unsigned rows_a_turn = threads / side;
  const Param rows = Param::uindex(count / row_length);
  const Param columns = Param::uindex(row_length);
  const Param size = Param::uindex(count);  // It widens the UIndex if need be.
  const Param across = Param::uindex(ceil_div(row_length, side));
  const std::uint64_t squares = ceil_div(count / row_length, side) * ceil_div(row_length, side);
  KernelCall("transform_by_patches")
      .with(reader, writer, rows, columns, size, across)
      .launch(stream, squares * threads, {threads}, [&] {
        const Value<UIndex> square = cast<UIndex>(workgroup_index<UIndex>());
        const Value<UIndex> column = square % across.get() * side + (local_index() / 32 * 8 + local_index() % 8);
        const Value<UIndex> top = square / across.get() * side + local_index() % 32 / 8;
        const auto index = [&](unsigned turn) {
          return minimum(top + turn * rows_a_turn, rows.get() - 1) * columns.get() + minimum(column, columns.get() - 1);
        };
        const auto items = make_list(side / rows_a_turn, [&](unsigned turn) { return reader({index(turn)}); });
        for (unsigned turn = 0; turn < items.size(); ++turn) {
          if_(column < columns.get() && top + turn * rows_a_turn < rows.get(),
              [&] { writer(joined(joined({index(turn), index(turn)}, items[turn]), items[turn])); });
        }
      });
}

/// Whether a kernel can reach all of the functions' buffers at once, with one binding each.
bool fit_one_segment(const Target& target, const std::vector<Function>& functions) {
  return std::ranges::all_of(functions, [&](const Function& function) {
    return std::ranges::all_of(function.captures().buffers, [&](const BufferRange& one) {
      return one.offset + one.bytes() <= target.binding.segment_bytes;
    });
  });
}

void transform_by_tiles(Stream& stream, const Function& reader, const Function& writer, const Count& count,
                        bool in_place) {
  unsigned run = run_length({reader, writer});
  // With two loads in flight a thread hides more of their latency behind its arithmetic, which gains 5 to 10%.
  if (run == 4 && primitives::is_long(reader)) run = 8;
  if (primitives::is_very_long(reader)) run = 1;
  const TileShape shape = primitives::TilePolicy{{256, run}, 1 << 14}.on(stream.device().properties());
  KernelCall call("transform");
  call.with(in_place).streaming(reader).streaming(writer).launch(stream, count, {shape.threads, shape.size()}, [&] {
    if (shape.threads == 1) {
      return for_each_in_tile(shape.size(), workgroup_index<UIndex>(), [&](const Value<>& index) {
        const Tuple item = reader({index});
        writer(joined(joined({index, index}, item), item));
      });
    }
    const Tile tile(shape, run, shape.threads, workgroup_index<UIndex>());
    const std::vector<Tuple> items = tile.load(reader);
    // Threads past the end have read the last item too.
    if (in_place) if_(!tile.is_whole(), [] { barrier(); });
    tile.store(writer, map_list(items, [](const Tuple& item) { return joined(item, item); }));
  });
}

}  // namespace

void transform(Stream& stream, const Source& source, const Sink& sink, std::uint64_t row_length) {
  primitives::check_unfiltered("transform", source);
  const Function& reader = source.reader();
  const Function writer = sink.uncounted("transform").writer("transform", source, source.types());
  const bool in_place = primitives::check_overlap("transform", reader, writer, true);

  const std::uint64_t count = source.count().capacity();
  if (row_length != 0 && !source.count().on_device() && count % row_length == 0) {
    if (primitives::is_sequential(stream.device()))
      return transform_by_blocks(stream, reader, writer, count, row_length);
    // Threads past the edge read the last item again, which must not have been overwritten.
    if (!in_place && !primitives::is_long(reader) &&
        fit_one_segment(stream.device().properties().target, {reader, writer})) {
      return transform_by_patches(stream, reader, writer, count, row_length);
    }
  }
  transform_by_tiles(stream, reader, writer, source.count(), in_place);
}

void primitives::transform_in_place(Stream& stream, const Source& source, const Sink& sink) {
  const Function writer = sink.writer("transform", source, source.types());
  transform_by_tiles(stream, source.reader(), writer, source.count(), writes_what_is_read(source.reader(), writer));
}

void fill(Stream& stream, const Buffer<>& buffer, Scalar value) {
  const auto item = value.adapted(buffer.type());
  if (!item) throw ArgumentError(concat("fill: ", value.text(), " is not a value of ", name_of(buffer.type())));
  const Param number(*item);
  const Function reader = Function::cached(primitives::key_of("fill", std::vector{buffer.type()}), {{}, {number}},
                                           {DType::UIndex}, [&](const Value<>&) { return number.get(); });
  transform(stream, {buffer.size(), reader, false}, buffer);
}

}  // namespace treadle
